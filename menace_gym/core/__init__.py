"""The work behind a `Game`: its options, its tables and tree, and how it is typed and shown."""
