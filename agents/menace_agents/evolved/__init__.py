"""A table evolved by a genetic algorithm, and a network that memorises it."""
