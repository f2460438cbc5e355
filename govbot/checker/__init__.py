"""Judging changes, agents and past commits by the rules."""
