"""The handler of an Inference Endpoint. It is loaded alone, as `handler.py`, so it has no relative import."""

from collections.abc import Mapping
from typing import Any

from transformers import pipeline

TASK: Any = "aspect-sentiment"


class EndpointHandler:
    """Answers `{"inputs": text, record or list of them, "parameters": the pipeline's arguments}`."""

    def __init__(self, path: str = "") -> None:
        self.pipe: Any = pipeline(TASK, model=path or ".", trust_remote_code=True)

    def __call__(self, data: Any) -> Any:
        """The pipeline's results. A bad request raises, which the endpoint toolkit answers with status 400."""
        if not isinstance(data, Mapping) or "inputs" not in data:
            raise ValueError('The request must be a JSON object with "inputs", such as {"inputs": "Great soup."}.')
        parameters = data.get("parameters")
        if not isinstance(parameters, Mapping | None):
            raise ValueError('"parameters" must be a JSON object, such as {"aspects": ["soup"]}.')
        return self.pipe(data["inputs"], **(parameters or {}))
