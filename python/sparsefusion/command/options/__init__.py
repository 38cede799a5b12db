"""The subcommands' options. Nothing heavy is imported here, so that help and mistakes come at once."""
