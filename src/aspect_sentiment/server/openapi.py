"""What the OpenAPI page says of `POST /`. It only describes: the pipeline does the checking."""

from functools import cache
from typing import Annotated, Any, ForwardRef, get_args, get_origin, get_type_hints, is_typeddict

from pydantic import BaseModel, Field, TypeAdapter, create_model

from ..pipelines.result_fields import FIELDS, Result, result_parts, result_types

EXAMPLE = {"inputs": "The pasta was great but the service was slow.", "parameters": {"aspects": ["pasta", "service"]}}
REFUSALS = {
    400: "The body, a text or a parameter is wrong.",
    403: "The request names another host, or comes from a page of another origin.",
    408: "The body came too slowly.",
    413: "The request is over a limit.",
    503: "Too many requests are waiting. Try again.",
}


class Span(BaseModel):
    start: int
    end: int


class Topic(BaseModel):
    description: str | None = None
    examples: list[str] = []
    parent: str | None = None
    parent_description: str | None = Field(None, description="What the parent means. The model does not read it.")
    read_as: str | None = Field(None, description="The name that the model reads, if it is another.")
    includes: dict[str, Any] = Field({}, description="The topics that were merged into this one.")
    taught: dict[str, str] | None = Field(None, description="What an analysis learnt from its checks, for this model.")


Aspects = Annotated[list[str | Span] | None, Field(description="Terms and spans. By default the model finds them.")]
Question = Annotated[str | None, Field(description='What the text answers, such as "What could we improve?".')]


class Record(BaseModel):
    text: str | None
    aspects: Aspects = None
    question: Question = None


class Parameters(BaseModel):
    aspects: Aspects = None
    question: Question = None
    opinions: bool = Field(False, description="A result for each opinion, whether or not it names an aspect.")
    topics: list[str] | dict[str, str | list[str] | Topic | None] | None = Field(
        None, description="Names, or names with a description or examples. Implies `opinions`, and adds a topic."
    )
    threshold: float | None = Field(None, gt=0, lt=1, description="Lower finds more.")
    all_scores: bool = Field(False, description="Adds the probability of each label.")
    explain: bool = Field(False, description="Adds the evidence words and the model's own structure. Slow.")
    batch_size: int | None = Field(None, ge=1, description="A cap on the encoder inputs in one batch.")


class Body(BaseModel):
    inputs: str | Record | list[str | Record | None] | None
    parameters: Parameters | None = None


class Error(BaseModel):
    error: str


@cache
def _for_pydantic(hint: Any) -> Any:
    """Before Python 3.12, pydantic takes no `typing.TypedDict`."""
    if hint is Result:
        return ForwardRef("Result")
    if is_typeddict(hint):
        fields: Any = {name: _for_pydantic(inner) for name, inner in get_type_hints(hint).items()}
        return create_model(hint.__name__, **fields)
    return list[_for_pydantic(get_args(hint)[0])] if get_origin(hint) is list else hint  # type: ignore[misc]


def _result_model(config: Any) -> Any:
    """Every field that this model's results can have. A field that was not asked for is absent."""
    asked = Parameters.model_fields.keys() - {head for head in ("opinions", "topics") if not getattr(config, head)}
    hints, fields = get_type_hints(Result), dict[str, Any]()
    for name in result_types(result_parts(config, asked) | {"mentions"} | ({"parents"} if config.topics else set())):
        fields[name] = _for_pydantic(hints[name]), ... if FIELDS[name].part == "always" else None
    return create_model("Result", **fields)


def responses(config: Any) -> dict[int | str, dict[str, Any]]:
    results: Any = list[_result_model(config)]  # type: ignore[misc]
    answer = {"model": results | list[results], "description": "The results of one text, or a list for each text."}
    return {200: answer, **{status: {"model": Error, "description": why} for status, why in REFUSALS.items()}}


def describe_body(schema: dict[str, Any]) -> None:
    """Add the body to FastAPI's `schema`, which lacks it because the route reads the bytes itself."""
    body = TypeAdapter(Body).json_schema(ref_template="#/components/schemas/{model}")
    schema["components"]["schemas"] |= body.pop("$defs")
    content = {"application/json": {"schema": body, "example": EXAMPLE}}
    schema["paths"]["/"]["post"]["requestBody"] = {"required": True, "content": content}
