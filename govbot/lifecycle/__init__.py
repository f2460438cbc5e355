"""From runs and history to each rule's flags and proposal, and the decisions made on them."""
