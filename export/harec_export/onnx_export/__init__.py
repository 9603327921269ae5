"""From a fitted classifier to a checked ONNX model."""
