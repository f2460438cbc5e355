"""A sample repository with four months of history, to show govbot at work."""
