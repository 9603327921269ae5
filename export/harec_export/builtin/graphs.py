"""The trained networks as ONNX graphs, whose large layers work in 8-bit integers."""

import copy
import logging
import math
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import numpy_helper
from onnx.utils import Extractor
from onnxruntime.quantization import QuantType, quantize_static

from harec_export.builtin.networks import PATCH_UNIT, PATCH_ZERO, Body, Classifier

Sample = Mapping[str, NDArray[Any]]  # rows of a graph's inputs, which show how large its values get

_LEAST_QUANTISED = 20_000  # weights; in a smaller layer, converting costs more than it saves
_CALIBRATION_ROWS = 64  # at a time
_OPSET = 18  # the oldest that PyTorch writes


def _export(network: torch.nn.Module, inputs: Sample, outputs: list[str]) -> onnx.ModelProto:
    people = torch.export.Dim("people")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # all are about PyTorch's own insides
        program = torch.onnx.export(
            copy.deepcopy(network).cpu().to(memory_format=torch.contiguous_format),  # type: ignore[call-overload]
            tuple(torch.from_numpy(rows[:2].copy()) for rows in inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=[{0: people}] * len(inputs),
            opset_version=_OPSET,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    # The exporter notes where each node came from, with the paths of the machine that ran it.
    for part in (graph, *graph.node, *graph.initializer, *graph.input, *graph.output):
        del part.metadata_props[:]
    return _quantised(model, inputs)


class _Calibration:
    def __init__(self, inputs: Sample) -> None:
        starts = range(0, min(map(len, inputs.values())), _CALIBRATION_ROWS)
        self._batches = (
            {
                name: np.ascontiguousarray(rows[start : start + _CALIBRATION_ROWS])
                for name, rows in inputs.items()
            }
            for start in starts
        )

    def get_next(self) -> Sample | None:
        return next(self._batches, None)


def _quantised(model: onnx.ModelProto, inputs: Sample) -> onnx.ModelProto:
    nodes = model.graph.node
    sizes = {tensor.name: math.prod(tensor.dims) for tensor in model.graph.initializer}
    layers = [
        node
        for node in nodes
        if node.op_type == "Conv" or (node.op_type == "Gemm" and sizes[node.input[1]] >= _LEAST_QUANTISED)
    ]
    # Between two such layers a rectifier is free: it is the limit of the integers' range.
    given, taken = {node.output[0] for node in layers}, {node.input[0] for node in layers}
    convolved = {node.output[0] for node in layers if node.op_type == "Conv"}
    rectifiers = [
        node
        for node in nodes
        if node.op_type == "Relu"
        and (node.input[0] in convolved or (node.input[0] in given and node.output[0] in taken))
    ]
    logging.disable(logging.WARNING)  # it advises steps that PyTorch's exporter has already taken
    try:
        with tempfile.TemporaryDirectory() as folder:
            quantize_static(
                model,
                path := Path(folder, "quantised.onnx"),
                _Calibration(inputs),
                per_channel=True,
                reduce_range=True,  # or sums overflow on x86 processors without VNNI
                activation_type=QuantType.QUInt8,
                weight_type=QuantType.QInt8,
                nodes_to_quantize=[node.name for node in (*layers, *rectifiers)],
                extra_options={"OpTypesToExcludeOutputQuantization": ["Gemm"]},
            )
            return onnx.load(path)
    finally:
        logging.disable(logging.NOTSET)


def _read_bytes_directly(graph: onnx.GraphProto) -> None:
    """A patch is already in 8 bits, so the first layer need not have it converted there and back."""
    first = next(node for node in graph.node if node.op_type == "Conv")
    reader = next(node for node in graph.node if node.output[0] == first.input[0])
    reader.input[:] = "patch", "patch_scale", "patch_zero"
    graph.initializer.append(numpy_helper.from_array(np.array(1 / PATCH_UNIT, np.float32), "patch_scale"))
    graph.initializer.append(numpy_helper.from_array(np.array(PATCH_ZERO, np.uint8), "patch_zero"))


def _tidied(model: onnx.ModelProto) -> onnx.ModelProto:
    """Without what no output needs."""
    names = ([each.name for each in side] for side in (model.graph.input, model.graph.output))
    model = Extractor(model).extract_model(*names)
    del model.graph.value_info[:]
    standard = [each for each in model.opset_import if not each.domain]
    del model.opset_import[:]
    model.opset_import.extend(standard)
    return model


def body_graph(body: Body, sample: Sample) -> onnx.ModelProto:
    inputs = {name: sample[name] for name in ("patch", "geometry", "state")}
    model = _export(body, inputs, ["embedding", "posture", "moving", "steering", "joints"])
    _read_bytes_directly(model.graph)
    return _tidied(model)


def classifier_graph(classifier: Classifier, sample: Sample) -> onnx.ModelProto:
    return _tidied(
        _export(classifier, {"features": sample["features"]}, ["label", "probabilities", "embedding"])
    )
