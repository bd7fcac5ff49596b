"""A file for each command of `menace-gym`. Their flags are in `cli.py`."""
