"""Kissel's associative networks for Quarto."""
