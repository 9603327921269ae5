"""Helpers that the tests share. Only `filmed` needs more than the base install."""
