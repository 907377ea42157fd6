"""The fields of a result, declared once. Tables, Arrow and the server's schema are all derived from `Result`."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, NamedTuple, TypedDict, get_args, get_type_hints

from ..processing.topic_requests import has_parents, parse_topics


class WeightedWord(TypedDict):
    word: str
    start: int
    end: int
    weight: float


class TreeNode(WeightedWord):
    head: int | None


class Correlation(TypedDict):
    aspect: str
    start: int
    end: int
    weight: float


class Round(TypedDict):
    label: str
    score: float
    generated: str | None


class Result(TypedDict, total=False):
    """What a text says of one aspect, or one opinion in it. Each field is annotated with the part that it is in."""

    aspect: Annotated[str | None, "always"]
    start: Annotated[int | None, "always"]
    end: Annotated[int | None, "always"]
    opinion: Annotated[str | None, "opinions"]
    opinion_start: Annotated[int | None, "opinions"]
    opinion_end: Annotated[int | None, "opinions"]
    label: Annotated[str | None, "always"]
    score: Annotated[float | None, "always"]
    request: Annotated[bool | None, "requests"]
    scores: Annotated[dict[str, float] | None, "all_scores"]
    topic: Annotated[str | None, "topics"]
    topic_score: Annotated[float | None, "topics"]
    parent: Annotated[str | None, "parents"]
    evidence: Annotated[list[WeightedWord], "explain"]
    tree: Annotated[list[TreeNode], "aclt"]
    attention: Annotated[list[WeightedWord], "rilgnet"]
    correlations: Annotated[list[Correlation], "rilgnet"]
    rounds: Annotated[list[Round], "rilgnet"]
    mentions: Annotated[list["Result"], "mentions"]


class Field(NamedTuple):
    type: Any  # without `| None`
    part: str


def without_none(hint: Any) -> Any:
    options = get_args(hint)
    return options[0] if type(None) in options else hint


def _field(annotated: Any) -> Field:
    hint, part = get_args(annotated)
    return Field(without_none(hint), part)


FIELDS = {name: _field(hint) for name, hint in get_type_hints(Result, include_extras=True).items()}


def asked_for(arguments: Mapping[str, Any]) -> set[str]:
    """The names of the pipeline's arguments that are on, and "parents" if its topics have two levels."""
    asked = {name for name, value in arguments.items() if value}
    if "topics" in asked and has_parents(parse_topics(arguments["topics"])):
        asked.add("parents")
    return asked


def result_parts(config: Any, asked: Collection[str]) -> set[str]:
    """The parts of a model's results, where `asked` is what `asked_for` gives."""
    parts = {"always", *asked}
    if "topics" in parts:
        parts.add("opinions")
    if "opinions" in parts and config.codes:
        parts.add("requests")
    if "opinions" not in parts:
        parts.add("mentions")  # with opinions, each mention of a term has a result of its own
    if "explain" in parts:
        parts.add(config.model_type)
    return parts


def result_types(parts: Collection[str]) -> dict[str, Any]:
    """The fields of these parts with their types, in the order of a result."""
    return {name: field.type for name, field in FIELDS.items() if field.part == "always" or field.part in parts}
