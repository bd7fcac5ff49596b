"""Policies, the players made of them, and playing a game against one."""
