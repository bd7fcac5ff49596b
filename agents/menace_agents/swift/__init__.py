"""A model-based learner that infers the rules and its opponent, and plans."""
