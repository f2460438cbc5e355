"""A lifecycle for the rules that teams write for their coding agents."""

__version__ = "0.2.0"
