"""Builds the model that ships in the wheel, and lets users add actions to it."""

from pathlib import Path

# Embeddings and labels of rendered windows, which stand in for the training set when actions are added, and
# the layer that `notability` uses.
EXAMPLES_PATH = Path(__file__).with_name("examples.npz")
