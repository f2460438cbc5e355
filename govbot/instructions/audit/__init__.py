"""Finding instructions that are stale, repeated, cut off or vague."""
