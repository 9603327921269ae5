"""Tiny ONNX models written byte by byte, so that tests of the base install need no `onnx` package."""

import json

import numpy as np

from harec_edge import Block, FeatureSettings
from harec_edge.models.metadata import METADATA_KEY, ModelInfo

TRAJECTORY = FeatureSettings((Block("trajectory", window_s=0.5),))


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(*fields):
    """A protocol buffer from (field number, value) pairs; the numbers are those of onnx.proto."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            encoded += _varint(number << 3 | 2) + _varint(len(data)) + data
    return encoded


def _tensor(name, values, external=None):
    head = [*((1, side) for side in values.shape), (2, 1), (8, name)]
    if external:
        return _message(*head, (13, _message((1, "location"), (2, external))), (14, 1))
    return _message(*head, (9, values.astype("<f4").tobytes()))


def _rows(name, width):
    shape = _message((1, _message((2, "n"))), (1, _message((1, width))))
    return _message((1, name), (2, _message((1, _message((1, 1), (2, shape))))))


def linear_model(weights, biases, metadata, *, last="Softmax", external=None):
    """The bytes of a model whose probabilities are `last(features @ weights + biases)`."""
    graph = _message(
        (1, _message((1, "features"), (1, "weights"), (1, "biases"), (2, "logits"), (4, "Gemm"))),
        (1, _message((1, "logits"), (2, "probabilities"), (4, last))),
        (2, "test"),
        (5, _tensor("weights", weights, external)),
        (5, _tensor("biases", biases)),
        (11, _rows("features", len(weights))),
        (12, _rows("probabilities", len(biases))),
    )
    entries = [] if metadata is None else [(14, _message((1, METADATA_KEY), (2, metadata)))]
    return _message((1, 8), (7, graph), (8, _message((2, 17))), *entries)


def direction_model(settings=TRAJECTORY, **changes):
    """Says "right" or "left" of a box that moves, else "still". `changes` replace parts of its metadata."""
    options = {name: changes.pop(name) for name in ("last", "external") if name in changes}
    weights = np.zeros((settings.size, 4))
    weights[0] = [-20, 20, 0, 0]
    info = ModelInfo(("left", "right", "still", "unknown"), settings, resting=("still",))
    return linear_model(
        weights, np.array([0, 0, 4, 0]), json.dumps(json.loads(info.to_json()) | changes), **options
    )
