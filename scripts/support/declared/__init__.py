"""The files that the package does not declare in full, for write_schemas.py.

tests/python/test_schemas.py holds them to what is really written.
"""
