"""Data files that ship with govbot."""
