"""Finding instructions in which a vague word decides something real."""
