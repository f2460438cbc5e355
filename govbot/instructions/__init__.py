"""The files that agents read: finding them, following their words, editing, adopting and auditing them."""
