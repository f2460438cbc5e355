"""Making rules: from a team's instruction files, from answers to five questions, or as a starter set."""
