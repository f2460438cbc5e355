"""The rule owner's terminal dashboard."""
