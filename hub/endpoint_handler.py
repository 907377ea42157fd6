"""The handler of an Inference Endpoint. It is loaded alone, as `handler.py`, so it has no relative import."""

from collections.abc import Mapping
from typing import Any

from transformers import pipeline

TASK: Any = "aspect-sentiment"


def read_body(data: Any) -> tuple[Any, Mapping[str, Any]]:
    """The two parts of `{"inputs": text, record or list of them, "parameters": the pipeline's arguments}`."""
    if not isinstance(data, Mapping) or "inputs" not in data:
        raise ValueError('The request must be a JSON object with "inputs", such as {"inputs": "Great soup."}.')
    parameters = data.get("parameters")
    if not isinstance(parameters, Mapping | None):
        raise ValueError('"parameters" must be a JSON object, such as {"aspects": ["soup"]}.')
    return data["inputs"], parameters or {}


class EndpointHandler:
    """Answers one request at a time, with the checkpoint's own code."""

    def __init__(self, path: str = "") -> None:
        self.pipe: Any = pipeline(TASK, model=path or ".", trust_remote_code=True)

    def __call__(self, data: Any) -> Any:
        """The pipeline's results. A bad request raises, which the endpoint toolkit answers with status 400."""
        inputs, parameters = read_body(data)
        return self.pipe(inputs, **parameters)
