"""Training runs: counting games, taking readings, and the workers that do it."""
