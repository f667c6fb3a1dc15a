"""One module per subcommand, each with `add_arguments(parser)` and `run(args) -> int`.

Every module is imported to build the parser, so heavy imports belong inside `run`.
"""
