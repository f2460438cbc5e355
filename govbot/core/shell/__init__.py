"""Finding the simple commands in a POSIX shell line, without running any of it."""
