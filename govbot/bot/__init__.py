"""The cycle, its schedule, fleets, and whether all of that works."""
