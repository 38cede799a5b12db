"""The gr-sparsefusion command. Each subcommand is the module of that name, imported when it is called."""
