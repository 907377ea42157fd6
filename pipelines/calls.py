"""A call of the pipeline as a value, so that several can be checked apart and answered together."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..processing.text_requests import Request


class Call(NamedTuple):
    """The inputs of one call, each checked as it is drawn, and its arguments for the two later stages."""

    requests: Iterable[Request]
    during: dict[str, Any]
    after: dict[str, Any]
    single: bool
    lazy: bool


class Run(NamedTuple):
    """The arguments that decide how the model is run. The others only add to what it has judged."""

    batch_size: int | None
    threshold: float | None
    opinions: bool

    @classmethod
    def of(cls, during: Mapping[str, Any]) -> "Run":
        opinions = bool(during.get("opinions") or during.get("topics"))
        return cls(during.get("batch_size"), during.get("threshold"), opinions)
