"""Review pull requests: what they should hold, and the words they say it in."""
