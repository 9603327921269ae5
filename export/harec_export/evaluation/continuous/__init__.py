"""Scores the events that a model raises in whole videos, against a list of where the actions are."""
