"""ONNX export and execution."""

import os

# ONNX Runtime writes a device id and queues telemetry as it is imported, which only this variable prevents.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
