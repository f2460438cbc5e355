"""Runs: reading them from reports, storing them and publishing them."""
