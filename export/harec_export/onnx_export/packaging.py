"""Joins a classifier's graph, its metadata and a body network into the bytes of one model file."""

import base64

import onnx

from harec_edge.models.metadata import BODY_KEY, METADATA_KEY, ModelInfo


def package(classifier: onnx.ModelProto, info: ModelInfo, body: bytes) -> bytes:
    onnx.helper.set_model_props(
        classifier, {METADATA_KEY: info.to_json(), BODY_KEY: base64.b64encode(body).decode()}
    )
    return bytes(classifier.SerializeToString())
