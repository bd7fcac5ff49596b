"""Learners that keep a row for each position, and their compiled training loop."""
