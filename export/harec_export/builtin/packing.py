"""The built-in model's file: float16 weights, an `embedding` output, and the way back to a `Network`."""

from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from harec_edge.files import atomic_path
from harec_edge.models.loading import Model
from harec_export.builtin.network import Network

# Embeddings and labels of rendered windows, which stand in for the training set when actions are added.
EXAMPLES_PATH = Path(__file__).with_name("examples.npz")


def pack(exported: Path, path: Path) -> None:
    """Rewrites an exported `Network` at half the size. onnxruntime widens the weights once, as it loads."""
    model = onnx.load(exported)
    graph = model.graph
    for tensor in graph.initializer:
        if len(tensor.dims) == 2:
            name = tensor.name
            tensor.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), f"{name}_half")
            )
            graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=TensorProto.FLOAT))
    last_layer = [node for node in graph.node if node.op_type == "Gemm"][-1]
    graph.node.append(helper.make_node("Identity", [last_layer.input[0]], ["embedding"]))
    graph.output.append(helper.make_tensor_value_info("embedding", TensorProto.FLOAT, [None, None]))
    with atomic_path(path) as partial:
        onnx.save(model, partial)


def unpack(path: Path) -> Network:
    """The network in a file that `pack` wrote."""
    graph = onnx.load(path).graph
    values = {
        tensor.name.removesuffix("_half"): numpy_helper.to_array(tensor).astype(np.float32)
        for tensor in graph.initializer
    }

    def operands(operator: str, position: int) -> list[NDArray[np.float32]]:
        return [values[node.input[position]] for node in graph.node if node.op_type == operator]

    network = Network()
    network.classes_ = np.array(Model(path).info.labels)
    (network.centre_,), (network.scale_,) = operands("Sub", 1), operands("Mul", 1)
    network.weights_, network.biases_ = operands("Gemm", 1), operands("Gemm", 2)
    network.temperature_ = operands("Div", 1)[0].item()
    return network
