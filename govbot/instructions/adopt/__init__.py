"""Giving each instruction an entry in the rule file."""
