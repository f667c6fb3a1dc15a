"""One module per subcommand, each with `add_arguments(parser)` and `run(args) -> int`.

A module is imported for its --help too, so heavy imports belong inside `run`. A parser that sets
the default `prepare` has that function called with the arguments before `run`.
"""
