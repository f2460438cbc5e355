"""The hook protocols of coding agents: what they send, what they understand, and how they are set up."""
