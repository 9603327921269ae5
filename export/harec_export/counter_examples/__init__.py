"""Stillness and everyday movement, rendered: what a taught model learns is none of its actions."""

from pathlib import Path

# Made for the default features and the built-in body network.
SHIPPED_PATH = Path(__file__).with_name("counter-examples.npz")
