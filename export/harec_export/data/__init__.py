"""Lists of labelled clips: reading them, and splitting them for tests."""
