"""Stable-Baselines3's algorithms, with legal-move masks."""
