"""The files that agents read: finding them, reading them, following their words and editing them."""
