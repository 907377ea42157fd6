"""A request's body to a checked call of the pipeline, within the server's limits."""

import json
from typing import Any, Literal, NamedTuple

from ..hub.endpoint_handler import read_body
from ..pipelines.calls import Call

MAX_TEXTS = 1000
MAX_MENTIONS = 10_000  # of given aspects, in all texts. An aspect without any counts as one
MAX_EXPLAINED_CHARACTERS = 5000
MAX_EXPLAINED_MENTIONS = 100
SHORT_CHARACTERS = 4000
CHARACTERS_PER_MENTION = 20  # roughly the same work

Kind = Literal["short", "long", "explain"]


class Refusal(Exception):
    """Why a request gets no results, and the HTTP status that says so."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


class Admitted(NamedTuple):
    call: Call
    kind: Kind


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise Refusal(413, f"The request is over the limit of {limit:,} {what}.")


def _measured(call: Call) -> Admitted:
    """Reads no further than a limit, because a small body can ask for very many results."""
    requests, characters, mentions = [], 0, 0
    for request in call.requests:
        requests.append(request)
        characters += len(request.text)
        mentions += sum(len(aspect.mentions) or 1 for aspect in request.aspects or ())
        check_limit(len(requests), MAX_TEXTS, "texts")
        check_limit(mentions, MAX_MENTIONS, "aspects, counting each mention")
    call = call._replace(requests=requests)
    if call.during.get("explain"):
        check_limit(characters, MAX_EXPLAINED_CHARACTERS, "characters with `explain`")
        check_limit(mentions, MAX_EXPLAINED_MENTIONS, "aspects with `explain`, counting each mention")
        return Admitted(call, "explain")
    topics = call.during.get("topics", {}).items()
    phrases = [phrase for name, topic in topics for phrase in (name, topic.description or "", *topic.examples)]
    size = characters + sum(map(len, phrases)) + CHARACTERS_PER_MENTION * mentions
    return Admitted(call, "short" if size <= SHORT_CHARACTERS else "long")


def admit(pipe: Any, body: bytes) -> Admitted:
    """Raises a `Refusal` for all that is wrong with a request, before the model sees any of it."""
    try:
        data = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise Refusal(400, f"The body is not JSON: {error}.") from None
    try:
        return _measured(pipe._prepare(*read_body(data)))
    except (TypeError, ValueError, RecursionError) as error:
        raise Refusal(400, str(error)) from None
