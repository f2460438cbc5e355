"""What a repository sets in `govbot.toml`, and where its files are."""
