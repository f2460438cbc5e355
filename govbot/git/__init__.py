"""Plain git, used without touching the user's work tree or index."""
