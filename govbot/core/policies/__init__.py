"""Pinned policies: owned, versioned values that rules and applications read."""
