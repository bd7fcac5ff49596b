"""The learners of Sutton and Barto, "Reinforcement Learning: An Introduction", second edition."""
