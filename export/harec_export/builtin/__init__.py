"""Builds the model that ships in the wheel, and lets users add actions to it."""
