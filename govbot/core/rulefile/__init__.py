"""The rule markdown: reading it as people type it, compiling it, and editing it line by line."""
