"""The three parts of a `Game`: its mechanics, its solver and its presentation."""
