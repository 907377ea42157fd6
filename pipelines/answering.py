"""From a call's inputs and arguments to its results. It needs neither torch nor transformers."""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import groupby
from operator import itemgetter
from typing import Any

from ..processing.text_requests import Request, as_aspect_list, as_question, parse_request
from ..processing.topic_requests import Topics, has_parents, parse_topics
from ..processing.words import Pair
from .batching import pools
from .calls import Call, Run
from .inference import judge
from .judgements import Judgement, Vectors
from .lessons import check_model, lessons_of
from .phrases import embed_phrases, topic_assigner
from .result_fields import Result
from .results import Judged, ResultBuilder
from .topic_assigner import TopicAssigner

REMEMBERED_TOPIC_SETS = 32


def _is_torch_dataset(inputs: Any) -> bool:
    """There is none before torch is imported, which another thread may be in the middle of."""
    return isinstance(inputs, getattr(sys.modules.get("torch.utils.data"), "Dataset", ()))


class Answering:
    """All of a pipeline that does not depend on what runs its model. The attributes are as in transformers."""

    model: Any  # a `SentimentModel`
    device_placement: Callable[[], AbstractContextManager[Any]]
    _batch_size: int | None
    _preprocess_params: dict[str, Any]
    _forward_params: dict[str, Any]
    _postprocess_params: dict[str, Any]
    _assigners: dict[Any, TopicAssigner]

    def weights_digest(self) -> str:
        """The hash by which stores and taught topics name the model."""
        raise NotImplementedError

    def _explain(self, request: Request, pairs: list[Pair], batch_size: int | None) -> Mapping[Pair, Result]:
        raise NotImplementedError

    def _model_state(self) -> Hashable:
        """Something that changes with the weights, where they can."""
        return None

    def _stop_training(self) -> None:
        """Leave the training mode, where the model has one."""

    def _sanitize_parameters(self, /, **parameters: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        given = {name: value for name, value in parameters.items() if value is not None}
        if "aspects" in given:
            given["aspects"] = as_aspect_list(given["aspects"])
        if "question" in given:
            given["question"] = as_question(given["question"])
        if "topics" in given:
            given["topics"] = parse_topics(given["topics"])
        for flag in ("opinions", "explain", "all_scores"):
            if given.get(flag, False) not in (True, False):
                raise TypeError(f"`{flag}` must be True or False, but is {given[flag]!r:.60}.")
        for name, method, kind in (("threshold", "__float__", "a number"), ("batch_size", "__index__", "an integer")):
            if not hasattr(given.get(name, 0), method):
                raise TypeError(f"`{name}` must be {kind}, but is {given[name]!r:.60}.")
        for head in ("topics", "opinions"):
            if given.get(head) and not getattr(self.model.config, head):
                raise ValueError(
                    f"This model has no head for {head}. Use a ready model, or train with `--{head} true`."
                )
        if any(topic.taught for topic in given.get("topics", {}).values()):
            check_model(given["topics"], self.weights_digest())
            lessons_of(given["topics"], self.model.config.encoder_config.hidden_size)
        if not 0 < given.get("threshold", 0.5) < 1:
            raise ValueError(f"`threshold` must be between 0 and 1, but is {given['threshold']}.")
        if given.get("batch_size", 1) < 1:
            raise ValueError(f"`batch_size` must be at least 1, but is {given['batch_size']}.")
        stages = (
            ("aspects", "question"),
            ("opinions", "topics", "batch_size", "threshold", "explain"),
            ("all_scores",),
        )
        before, during, after = ({name: given.pop(name) for name in names if name in given} for names in stages)
        if given:
            known = ", ".join(name for names in stages for name in names)
            raise TypeError(f"Unknown argument `{next(iter(given))}`. The pipeline takes {known}.")
        return before, during, after

    def __call__(self, inputs: Any, aspects: Any = None, *, num_workers: int | None = None, **kwargs: Any) -> Any:
        """Analyse a text, a `{"text", "aspects"}` record, or any sequence or stream of them.

        Args:
            aspects: Terms or `{"start", "end"}` spans, for each text without its own. By default the model finds them.
            opinions: Give a result for each aspect-opinion pair, and for each opinion that names no aspect.
            topics: Names, or a mapping from names to a description, a list of examples, or a mapping with
                `description`, `examples` and `parent`. Implies `opinions`, and adds a topic.
            question: What the texts answer, such as "What could we improve?", for each text without its own.
            threshold: How sure the model must be of an aspect or an opinion that it finds. Lower finds more.
            all_scores: Add every label's probability.
            explain: Add the evidence words and the model's own structure.
            batch_size: At most this many encoder inputs at once. By default batches are sized by their tokens.
            num_workers: Accepted like any pipeline's, and unused: the tokenizer has threads of its own.

        Returns:
            A list of results for one text, a list of such lists for a sequence, and a lazy iterator for a stream.
        """
        call = self._prepare(inputs, {"aspects": aspects, **kwargs})
        if call.lazy:
            return self._stream(call)
        return self._answer([call._replace(requests=list(call.requests))])[0]  # every item is checked before any is run

    def _prepare(self, inputs: Any, arguments: Mapping[str, Any]) -> Call:
        """Check the arguments and fill in the pipeline's defaults. The model does not run."""
        before, during, after = self._sanitize_parameters(**{k: v for k, v in arguments.items() if k != "num_workers"})
        before = self._preprocess_params | before
        during = {"batch_size": self._batch_size} | self._forward_params | during
        after = self._postprocess_params | after
        if hasattr(inputs, "columns") or hasattr(inputs, "column_names"):
            raise TypeError(f"A whole {type(inputs).__name__} is not a text. Pass its column of texts: `data['text']`.")
        if isinstance(inputs, set | frozenset):
            raise TypeError("A set has no order to give the results in. Pass a list.")

        is_dataset = _is_torch_dataset(inputs)
        single = isinstance(inputs, str | bytes | Mapping) or not (is_dataset or isinstance(inputs, Iterable))
        items: Any = [inputs] if single else inputs
        if is_dataset and not isinstance(inputs, Iterable):
            items = map(inputs.__getitem__, range(len(items)))
        requests = (self.preprocess(item, position=i, **before) for i, item in enumerate(items))
        lazy = is_dataset or isinstance(items, Iterator) or not hasattr(items, "__len__")
        return Call(requests, during, after, single, lazy)

    def _stream(self, call: Call) -> Iterator[list[Result]]:
        for pool in pools(call.requests):
            yield from self._answer([call._replace(requests=pool)])[0]

    def _answer(self, calls: Sequence[Call]) -> list[Any]:
        """Each call's results. Calls share the model's batches unless they need it run in different ways."""
        groups: dict[Run, list[tuple[int, Request]]] = {}
        for index, call in enumerate(calls):
            groups.setdefault(Run.of(call.during), []).extend((index, request) for request in call.requests)
        answers: list[list[list[Result]]] = [[] for _ in calls]
        with self.device_placement():
            for run, members in groups.items():
                owners = iter([index for index, _ in members])
                for pool in pools(request for _, request in members):
                    for index, own in groupby(zip(self._judge(pool, run), owners, strict=False), itemgetter(1)):
                        judged = self._annotate([each for each, _ in own], calls[index].during)
                        answers[index] += [self.postprocess(each, **calls[index].after) for each in judged]
        return [answer[0] if call.single else answer for call, answer in zip(calls, answers, strict=True)]

    def preprocess(
        self, item: Any, aspects: list[Any] | None = None, question: str | None = None, position: int = 0
    ) -> Request:
        request = parse_request(item, aspects, position, question)
        if request.aspects is None and not self.model.config.tagger:
            if request.text.strip():
                raise ValueError(f"Item {position}: this model has no tagger to find aspects with. Pass `aspects`.")
            request.aspects = []
        return request

    def _forward(self, request: Request, **during: Any) -> Judged:
        return self._annotate(self._judge([request], Run.of(during)), during)[0]

    def judge(self, requests: Sequence[Request], run: Run) -> list[list[Judgement]]:
        """Each request's judgements of opinions, of the aspects that have none, and of the whole text."""
        self._stop_training()
        return judge(self.model, requests, *run, covered_aspects=False)

    def embed(self, phrases: Sequence[str]) -> Vectors:
        self._stop_training()
        return embed_phrases(self.model, phrases)

    def _judge(self, requests: Sequence[Request], run: Run) -> list[Judged]:
        found = self.judge(requests, run)
        return [Judged(request, judgements, run.opinions) for request, judgements in zip(requests, found, strict=True)]

    def _annotate(self, judged: list[Judged], during: Mapping[str, Any]) -> list[Judged]:
        """Add the topics and the explanations that were asked for."""
        if topics := during.get("topics"):
            matches = self._assigner(topics).matches([each.judgements for each in judged])
            for each, own in zip(judged, matches, strict=True):
                each.topics, each.has_parents = own, has_parents(topics)
        for each in judged if during.get("explain") else ():
            pairs = list(dict.fromkeys(judgement.pair for judgement in each.judgements))
            each.explanations = self._explain(each.request, pairs, during.get("batch_size"))
        return judged

    def _assigner(self, topics: Topics) -> TopicAssigner:
        """Recent topics are embedded again only if the model has changed."""
        key = tuple(topics.items()), self.model.config.topic_threshold, self._model_state()
        recent = self._assigners.copy()  # replaced and never changed, so that threads need no lock
        recent[key] = assigner = recent.pop(key, None) or topic_assigner(self.model, topics)
        self._assigners = dict(list(recent.items())[-REMEMBERED_TOPIC_SETS:])
        return assigner

    def postprocess(self, judged: Judged, all_scores: bool = False) -> list[Result]:
        config = self.model.config
        return ResultBuilder(judged, config.labels, all_scores, requests=config.codes).build()
