"""The hooks of coding agents. What they import at the top must be quick to import."""
