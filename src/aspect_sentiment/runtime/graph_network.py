"""Running an export's graphs on NumPy arrays, with neither torch nor transformers."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from ..threads import thread_count

Array = NDArray[Any]
Files = Mapping[str, bytes | str]  # by name, each one's content or its path

GRAPH_FILE = "encoder.onnx"
WEIGHTS_FILE = f"{GRAPH_FILE}.data"
# Trees are induced in groups of about this many matrix entries, which then stay in the processor's cache.
TREE_ENTRIES = 2**16


def head_file(head: str) -> str:
    return f"head-{head}.onnx"


def file_names(config: Any) -> list[str]:
    """The files of an export with this `OnnxEncoderConfig`."""
    encoder = [GRAPH_FILE, WEIGHTS_FILE] if config.external_weights else [GRAPH_FILE]
    return [*encoder, *map(head_file, config.heads or ())]


class Graph:
    """One of an export's files, ready to run. It takes its inputs by name, and passes over those that it lacks."""

    def __init__(self, files: Files, name: str, threads: int, source: Any) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # it would plan anew for nearly every batch
        # Threads that spin after a run would take the cores from the layers that come next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if name == GRAPH_FILE and isinstance(weights := files.get(WEIGHTS_FILE), bytes):
            options.add_external_initializers_from_files_in_memory([WEIGHTS_FILE], [weights], [len(weights)])
        onnxruntime.disable_telemetry_events()
        try:
            self.session = onnxruntime.InferenceSession(files[name], options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no other base class
            raise OSError(f"{name} of {source} is damaged or cut short: {error}") from error
        self.inputs = [entry.name for entry in self.session.get_inputs()]
        self.outputs = [entry.name for entry in self.session.get_outputs()]

    def __call__(self, **inputs: Array) -> list[Array]:
        return self.session.run(self.outputs, {name: inputs[name] for name in self.inputs})


class EncoderGraph:
    def __init__(self, files: Files, config: Any, source: Any) -> None:
        self.config = config
        self.graph = Graph(files, GRAPH_FILE, 1 if config.heads else thread_count(), source)

    def __call__(self, input_ids: Array, attention_mask: Array, token_type_ids: Array | None = None) -> Array:
        """The states. int8 runs without padding, which may change a sum's last bit: rounding would make more of it."""
        inputs = {"input_ids": input_ids, "attention_mask": attention_mask}
        if token_type_ids is not None:
            inputs["token_type_ids"] = token_type_ids
        if not self.config.token_scales or attention_mask.all():
            return self.graph(**inputs)[0]
        lengths = attention_mask.sum(axis=1)
        states = np.zeros((*attention_mask.shape, self.config.hidden_size), dtype=np.float32)
        for length in set(lengths.tolist()):
            rows = lengths == length
            states[rows, :length] = self.graph(**{name: array[rows, :length] for name, array in inputs.items()})[0]
        return states


class GraphNetwork:
    """The `Network` of `pipelines.model_protocol`, for an export with heads.

    Each batch runs on one thread, and several run at once. That keeps the cores busy while Python decodes.
    """

    device_type, takes_padding = "cpu", False

    def __init__(self, encoder: EncoderGraph, files: Files, source: Any) -> None:
        self.encode = encoder
        self.heads = {name: Graph(files, head_file(name), 1, source) for name in encoder.config.heads}

    @property
    def workers(self) -> int:
        return thread_count()

    def running(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def place(self, array: Array) -> Array:
        return array

    def fetch(self, array: Array) -> Array:
        return array

    def embed(self, input_ids: Array, attention_mask: Array) -> Array:
        return self.heads["phrases"](states=self.encode(input_ids, attention_mask), attention_mask=attention_mask)[0]

    def tag(self, states: Array) -> Array:
        return self.heads["tags"](states=states)[0]

    def score_opinions(self, states: Array) -> Array:
        return self.heads["opinions"](states=states)[0]

    def link(self, states: Array, opinion_spans: Array, positions: Array) -> Array:
        return self.heads["links"](states=states, opinion_spans=opinion_spans, positions=positions)[0]

    def read_pairs(self, states: Array, text_mask: Array, pair_spans: Array) -> tuple[Array | None, ...]:
        head = self.heads["pairs"]
        outputs = dict(zip(head.outputs, head(states=states, text_mask=text_mask, pair_spans=pair_spans), strict=True))
        return outputs["logits"], outputs.get("topic_vectors"), outputs.get("request_logits")

    def label_aspects(self, states: Array, input_ids: Array, text_mask: Array, aspect_spans: Array) -> Array:
        head = self.heads["trees"]
        logits = np.zeros((*aspect_spans.shape[:2], head.session.get_outputs()[0].shape[1]), dtype=np.float32)
        rows, slots = np.nonzero(aspect_spans[..., 1] > aspect_spans[..., 0])
        size = max(TREE_ENTRIES // states.shape[1] ** 2, 1)
        for start in range(0, len(rows), size):
            group = rows[start : start + size], slots[start : start + size]
            used, places = np.unique(group[0], return_inverse=True)
            inputs = {"states": states[used], "text_mask": text_mask[used], "rows": places}
            logits[group] = head(**inputs, spans=aspect_spans[group])[0]
        return logits
