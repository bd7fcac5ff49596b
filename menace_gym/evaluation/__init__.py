"""Scoring a policy: exactly on the compiled MDP of a small game, or from sampled games."""
