"""Marking a folder of homework. No submission ever runs in the process that marks it."""
