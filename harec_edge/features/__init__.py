"""From a frame to a feature row for each person: checks, the clock, and the call into the core."""
