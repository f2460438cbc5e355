"""The quarterly look at the whole rule set."""
