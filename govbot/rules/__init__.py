"""The rule file: reading it as people type it, editing it, its lock, lint and history."""
