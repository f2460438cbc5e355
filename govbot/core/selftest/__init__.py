"""Showing that a rule can still fire: its cases, and changes to it that they should notice."""
