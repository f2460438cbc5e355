"""Review pull requests: load the facts, plan, word and apply."""
