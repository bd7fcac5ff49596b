"""Agents that are given the rules, and search ahead with them."""
