"""Lets an estimator give its probabilities as a few plain ONNX operators, for skl2onnx to convert."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import GraphProto, TensorProto, helper, numpy_helper
from skl2onnx import update_registered_converter
from skl2onnx.common.shape_calculator import calculate_linear_classifier_output_shapes


class Graph:
    """Adds nodes to the model that skl2onnx is building."""

    def __init__(self, scope: Any, container: Any) -> None:
        self._scope = scope
        self._container = container

    def add(self, operator: str, *inputs: str | float | NDArray[Any], **attributes: Any) -> str:
        """Add a node and return its output's name. An input is such a name, or a constant."""
        output: str = self._scope.get_unique_variable_name(operator.lower())
        self.write(output, operator, *inputs, **attributes)
        return output

    def write(
        self, output: str, operator: str, *inputs: str | float | NDArray[Any], **attributes: Any
    ) -> None:
        """Add a node whose output already has a name."""
        names = [value if isinstance(value, str) else self._constant(np.asarray(value)) for value in inputs]
        name = self._scope.get_unique_operator_name(operator)
        self._container.add_node(operator, names, output, name=name, **attributes)

    def inline(self, other: GraphProto, source: str, outputs: list[str]) -> list[str]:
        """Add a whole graph, whose one input is `source`. Returns the new names of `outputs`."""
        names = {other.input[0].name: source, "": ""}
        for tensor in other.initializer:
            name = names[tensor.name] = self._scope.get_unique_variable_name("frozen")
            raw = numpy_helper.from_array(numpy_helper.to_array(tensor))  # skl2onnx copies no other form
            self._container.add_initializer(name, tensor.data_type, list(tensor.dims), raw)
        for node in other.node:
            names |= {output: self._scope.get_unique_variable_name("frozen") for output in node.output}
            attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
            sides = ([names[name] for name in side] for side in (node.input, node.output))
            self._container.add_node(
                node.op_type, *sides, name=self._scope.get_unique_operator_name(node.op_type), **attributes
            )
        return [names[output] for output in outputs]

    def _constant(self, value: NDArray[Any]) -> str:
        name: str = self._scope.get_unique_variable_name("constant")
        if value.dtype.kind in "UO":
            kind, flat = TensorProto.STRING, [text.encode() for text in value.ravel()]
        else:
            value = value.astype(np.float32 if value.dtype.kind == "f" else np.int64)
            kind, flat = helper.np_dtype_to_tensor_dtype(value.dtype), value.ravel().tolist()
        self._container.add_initializer(name, kind, list(value.shape), flat)
        return name


def register_converter(estimator_type: type, probabilities: Callable[[Graph, Any, str], str]) -> None:
    """Teach skl2onnx a classifier, given `probabilities(graph, estimator, features)`.

    The label is the most probable class, with two classes as with many.
    """

    def convert(scope: Any, operator: Any, container: Any) -> None:
        graph = Graph(scope, container)
        estimator = operator.raw_operator
        label_name, probabilities_name = operator.output_full_names
        result = probabilities(graph, estimator, operator.inputs[0].full_name)
        graph.write(probabilities_name, "Identity", result)
        graph.write(label_name, "Gather", estimator.classes_, graph.add("ArgMax", result, axis=1, keepdims=0))

    update_registered_converter(
        estimator_type,
        f"Harec{estimator_type.__name__}",
        calculate_linear_classifier_output_shapes,
        convert,
        options={
            "zipmap": [True, False, "columns"],
            "nocl": [True, False],
            "output_class_labels": [False, True],
        },
    )
