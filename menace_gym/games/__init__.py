"""A file or a folder for each game, and the registry."""
