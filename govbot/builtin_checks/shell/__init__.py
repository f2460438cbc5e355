"""Reading a shell line into the commands that it runs."""
