"""The `mmrsod` command: one module per subcommand."""
