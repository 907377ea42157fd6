"""The handler of an Inference Endpoint. It is loaded alone, as `handler.py`, so it has no relative import."""

from typing import Any

from transformers import pipeline
from transformers.dynamic_module_utils import get_class_from_dynamic_module

TASK: Any = "aspect-sentiment"


class EndpointHandler:
    """Answers one request at a time, with the checkpoint's own code."""

    def __init__(self, path: str = "") -> None:
        self.pipe: Any = pipeline(TASK, model=path or ".", trust_remote_code=True)
        self.request_class: Any = get_class_from_dynamic_module("remote_entry.EndpointRequest", path or ".")

    def __call__(self, data: Any) -> Any:
        """The results, in the shape of the request's task. The endpoint toolkit answers an error with status 400."""
        request = self.request_class(data, self.pipe.model.config)
        return request.answer(self.pipe(request.inputs, **request.arguments))
