"""From feature rows to a fitted classifier, and the checkpoint that stores it."""
