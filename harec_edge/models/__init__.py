"""From feature rows to probabilities: model files, their metadata, and onnxruntime."""
