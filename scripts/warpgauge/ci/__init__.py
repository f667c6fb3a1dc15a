"""The steps of a CI pipeline, as code that also runs on a developer's machine."""
