"""All that the dashboard shows and does, as plain data and blocking calls."""
