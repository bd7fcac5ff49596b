"""A study as the user gives it, and the checked plan made from it."""
