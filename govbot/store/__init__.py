"""The database: it holds runs, and caches what can be worked out again from them and from git."""
