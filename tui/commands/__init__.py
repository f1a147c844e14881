"""One module for each subcommand, each with `arguments(parser)` and `run(options)`."""
