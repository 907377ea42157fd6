"""ONNX export and execution."""
