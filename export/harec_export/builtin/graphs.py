"""The trained networks as ONNX graphs, with their weights stored at half the size."""

import copy
import logging
import warnings

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from harec_edge._core import GEOMETRY_SIZE, PATCH_SHAPE
from harec_export.builtin.networks import Body, Classifier
from harec_export.builtin.recipe import SETTINGS, STATE_SIZE

_OPSET = 18  # the oldest that PyTorch writes


def _export(network: torch.nn.Module, inputs: dict[str, torch.Tensor], outputs: list[str]) -> onnx.ModelProto:
    people = torch.export.Dim("people")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # all are about PyTorch's own insides
        program = torch.onnx.export(
            copy.deepcopy(network).cpu().to(memory_format=torch.contiguous_format),  # type: ignore[call-overload]
            tuple(inputs.values()),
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
    del graph.value_info[:]
    _halve_weights(graph)
    return model


def _halve_weights(graph: onnx.GraphProto) -> None:
    """onnxruntime widens them once, as it loads."""
    for tensor in graph.initializer:
        if len(tensor.dims) >= 2 and tensor.data_type == TensorProto.FLOAT:
            name = tensor.name
            tensor.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), f"{name}_half")
            )
            graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=TensorProto.FLOAT))


def body_graph(body: Body) -> onnx.ModelProto:
    inputs = {
        "patch": torch.zeros(2, *PATCH_SHAPE, dtype=torch.uint8),
        "geometry": torch.zeros(2, GEOMETRY_SIZE),
        "state": torch.zeros(2, STATE_SIZE),
    }
    return _export(body, inputs, ["embedding", "posture", "moving", "steering", "joints"])


def classifier_graph(classifier: Classifier) -> onnx.ModelProto:
    return _export(
        classifier, {"features": torch.zeros(2, SETTINGS.size)}, ["label", "probabilities", "embedding"]
    )
