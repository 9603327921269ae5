"""Tiny ONNX models written byte by byte, so that tests of the base install need no `onnx` package."""

import base64
import json

import numpy as np

from harec_edge import Block, FeatureSettings
from harec_edge._core import GEOMETRY_SIZE, PATCH_SHAPE
from harec_edge.models.metadata import BODY_KEY, METADATA_KEY, ModelInfo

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


def _rows(name, *sides, kind=1):
    shape = _message((1, _message((2, "n"))), *((1, _message((1, side))) for side in sides))
    return _message((1, name), (2, _message((1, _message((1, kind), (2, shape))))))


def _node(operator, output, *inputs):
    return 1, _message(*((1, name) for name in inputs), (2, output), (4, operator))


def _model(graph, metadata):
    entries = [(14, _message((1, key), (2, text))) for key, text in metadata.items() if text is not None]
    return _message((1, 8), (7, graph), (8, _message((2, 17))), *entries)


def shape_body(steering=(0, 0, 0, 0, 0, 0), outputs=("embedding", "posture", "moving", "steering")):
    """A body network that reads only the geometry.

    Its state adds up the seconds between glimpses. A wide box is lying and a tall one standing, though never
    certainly; only a square that steps to the right is moving. It always gives the same `steering`.
    """
    weights = {
        name: np.zeros((GEOMETRY_SIZE, *size))
        for name, size in [("s", [2]), ("p", [3]), ("m", []), ("b", [6])]
    }
    weights["s"][0] = 1
    weights["p"][6:10] = [[2, 0, -2], [-2, 0, 2], [-2, 0, 2], [2, 0, -2]]
    weights["m"][3] = 100
    graph = _message(
        _node("Gemm", "embedding", "geometry", "s", "state"),
        _node("MatMul", "logits", "geometry", "p"),
        _node("Softmax", "posture", "logits"),
        _node("MatMul", "moving", "geometry", "m"),
        _node("Gemm", "steering", "geometry", "b", "fixed"),
        (2, "body"),
        *((5, _tensor(name, values)) for name, values in (weights | {"fixed": np.array(steering)}).items()),
        (11, _rows("patch", *PATCH_SHAPE, kind=2)),
        (11, _rows("geometry", GEOMETRY_SIZE)),
        (11, _rows("state", 2)),
        *((12, _message((1, name))) for name in outputs),
    )
    return _model(graph, {})


def linear_model(weights, biases, metadata, *, last="Softmax", external=None, body=None):
    """The bytes of a model whose probabilities are `last(features @ weights + biases)`."""
    graph = _message(
        _node("Gemm", "logits", "features", "weights", "biases"),
        _node(last, "probabilities", "logits"),
        (2, "test"),
        (5, _tensor("weights", weights, external)),
        (5, _tensor("biases", biases)),
        (11, _rows("features", len(weights))),
        (12, _rows("probabilities", len(biases))),
    )
    carried = base64.b64encode(body) if isinstance(body, bytes) else body
    return _model(graph, {METADATA_KEY: metadata, BODY_KEY: carried})


def direction_model(settings=TRAJECTORY, **changes):
    """Says "right" or "left" of a box that moves, else "still". `changes` replace parts of its metadata.

    With no `body` it has format 1, and so borrows the built-in one.
    """
    options = {name: changes.pop(name) for name in ("last", "external", "body") if name in changes}
    weights = np.zeros((settings.size, 4))
    weights[0] = [-20, 20, 0, 0]
    info = ModelInfo(
        ("left", "right", "still", "unknown"),
        settings,
        resting=("still",),
        format_version=1 + ("body" in options),
    )
    return linear_model(
        weights, np.array([0, 0, 4, 0]), json.dumps(json.loads(info.to_json()) | changes), **options
    )
