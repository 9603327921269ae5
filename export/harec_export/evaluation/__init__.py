"""Scores a model or a recipe, and reports the results."""
