"""What govbot does, for the CLI, the dashboard and the scheduler alike: read, decide in the core, act."""
