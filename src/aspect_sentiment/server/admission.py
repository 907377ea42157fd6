"""A request's body to a checked call of the pipeline, within the server's limits."""

import json
from typing import Any, Literal, NamedTuple

from ..pipelines.calls import Call
from ..pipelines.hub_tasks import EndpointRequest
from ..processing.topic_requests import senses

MAX_TEXTS = 1000
MAX_MENTIONS = 10_000  # of given aspects, in all texts. An aspect without any counts as one
MAX_PHRASES = 2000  # the names, descriptions and examples of all topics
MAX_PHRASE_CHARACTERS = 100_000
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
    asked: EndpointRequest


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise Refusal(413, f"The request is over the limit of {limit:,} {what}.")


def _measured(call: Call, asked: EndpointRequest) -> Admitted:
    """Reads no further than a limit, because a small body can ask for very many results."""
    requests, characters, mentions = [], 0, 0
    for request in call.requests:
        requests.append(request)
        characters += len(request.text) + len(request.question or "")
        mentions += sum(len(aspect.mentions) or 1 for aspect in request.aspects or ())
        check_limit(len(requests), MAX_TEXTS, "texts")
        check_limit(mentions, MAX_MENTIONS, "aspects, counting each mention")
    call = call._replace(requests=requests)
    topics = [sense for name, topic in call.during.get("topics", {}).items() for sense in senses(name, topic)]
    phrases = [phrase for name, topic in topics for phrase in (name, topic.description, *topic.examples) if phrase]
    check_limit(len(phrases), MAX_PHRASES, "names, descriptions and examples of topics")
    check_limit(sum(map(len, phrases)), MAX_PHRASE_CHARACTERS, "characters in the topics")
    if call.during.get("explain"):
        check_limit(characters, MAX_EXPLAINED_CHARACTERS, "characters with `explain`")
        check_limit(mentions, MAX_EXPLAINED_MENTIONS, "aspects with `explain`, counting each mention")
        return Admitted(call, "explain", asked)
    size = characters + sum(map(len, phrases)) + CHARACTERS_PER_MENTION * mentions
    return Admitted(call, "short" if size <= SHORT_CHARACTERS else "long", asked)


def admit(pipe: Any, body: bytes, task: str | None = None, may_be_client: bool = False) -> Admitted:
    """Raises a `Refusal` for all that is wrong with a request, before the model sees any of it."""
    try:
        data = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise Refusal(400, f"The body is not JSON: {error}.") from None
    try:
        asked = EndpointRequest(data, pipe.model.config, task, may_be_client)
        return _measured(pipe._prepare(asked.inputs, asked.arguments), asked)
    except (TypeError, ValueError, RecursionError) as error:
        raise Refusal(400, str(error)) from None
