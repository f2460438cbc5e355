"""Getting started: `init`, `adopt` and `new`."""
