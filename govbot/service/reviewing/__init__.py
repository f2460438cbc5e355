"""Opening and tending pull requests: look, plan in the core, then write."""
