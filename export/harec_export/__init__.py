"""Training, evaluation and ONNX export for harec-edge."""
