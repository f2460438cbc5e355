"""What a repository sets in `govbot.toml`, and what only the operator sets in the environment."""
