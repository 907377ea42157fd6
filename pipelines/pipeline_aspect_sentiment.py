"""The `aspect-sentiment` pipeline."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from torch.utils.data import Dataset
from transformers import AutoTokenizer, Pipeline

from ..processing.processor import AspectSentimentProcessor
from ..processing.text_requests import Request, as_aspect_list, as_question, parse_request
from ..processing.topic_requests import Topics, has_parents, parse_topics
from .batching import pools
from .calls import Call, Run
from .explanations import explain_request
from .inference import judge
from .judgements import by_opinion
from .lessons import check_model, lessons_of
from .phrases import topic_assigner, weights_digest
from .result_fields import Result
from .results import Judged, ResultBuilder
from .topic_assigner import TopicAssigner

REMEMBERED_TOPIC_SETS = 32


class AspectSentimentPipeline(Pipeline):
    """Says what a text thinks of each of its aspects.

    Example:
        >>> pipe = pipeline("aspect-sentiment")
        >>> [(r["aspect"], r["label"]) for r in pipe("The pasta was great but the service was slow.")]
        [('pasta', 'positive'), ('service', 'negative')]
    """

    model: Any  # a `SentimentModel`, and a `PreTrainedModel` for the base class
    _load_tokenizer: Any = False  # the model brings its own
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = _load_tokenizer

    def __init__(self, model: Any, tokenizer: Any = None, **kwargs: Any) -> None:
        if not hasattr(model, "classify"):
            raise ValueError(
                f"{type(model).__name__} is not an aspect-sentiment model. Use an ACLT or RILGNet checkpoint, "
                "or train one over this encoder."
            )
        if tokenizer is not None:
            tokenizer = AutoTokenizer.from_pretrained(tokenizer) if isinstance(tokenizer, str) else tokenizer
            model.processor = AspectSentimentProcessor(tokenizer, model.config)
        kwargs.pop("local_files_only", None)
        self._assigners: dict[Any, TopicAssigner] = {}
        self._digests: dict[Any, str] = {}
        super().__init__(model.eval(), tokenizer=model.processor.tokenizer, **kwargs)

    def __getstate__(self) -> dict[str, Any]:
        """Without the remembered topics, so that using a pipeline does not change its hash for `datasets`."""
        return vars(self) | {"_assigners": {}, "_digests": {}}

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
            check_model(given["topics"], self._weights_digest())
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

    def __call__(self, inputs: Any, aspects: Any = None, *, num_workers: int | None = None, **kwargs: Any) -> Any:  # type: ignore[override]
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

        single = isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable | Dataset)
        items: Any = [inputs] if single else inputs
        if isinstance(inputs, Dataset) and not isinstance(inputs, Iterable):
            items = map(inputs.__getitem__, range(len(items)))
        requests = (self.preprocess(item, position=i, **before) for i, item in enumerate(items))
        lazy = isinstance(items, Iterator | Dataset) or not hasattr(items, "__len__")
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

    def preprocess(  # type: ignore[override]
        self, item: Any, aspects: list[Any] | None = None, question: str | None = None, position: int = 0
    ) -> Request:
        request = parse_request(item, aspects, position, question)
        if request.aspects is None and not self.model.config.tagger:
            if request.text.strip():
                raise ValueError(f"Item {position}: this model has no tagger to find aspects with. Pass `aspects`.")
            request.aspects = []
        return request

    def _forward(self, request: Request, **during: Any) -> Judged:  # type: ignore[override]
        return self._annotate(self._judge([request], Run.of(during)), during)[0]

    def _judge(self, requests: Sequence[Request], run: Run) -> list[Judged]:
        if self.model.training:
            self.model.eval()
        found = map(by_opinion, judge(self.model, requests, *run))
        return [Judged(request, judgements, run.opinions) for request, judgements in zip(requests, found, strict=True)]

    def _annotate(self, judged: list[Judged], during: Mapping[str, Any]) -> list[Judged]:
        """Add the topics and the explanations that were asked for."""
        if topics := during.get("topics"):
            matches = self._assigner(topics).matches([each.judgements for each in judged])
            for each, own in zip(judged, matches, strict=True):
                each.topics, each.has_parents = own, has_parents(topics)
        for each in judged if during.get("explain") else ():
            pairs, request = list(dict.fromkeys(judgement.pair for judgement in each.judgements)), each.request
            batch_size = during.get("batch_size")
            each.explanations = explain_request(self.model, request.text, pairs, batch_size, question=request.question)
        return judged

    def _weights_digest(self) -> str:
        """The weights are hashed again only if the topic head shows that they have changed."""
        key = tuple(self.model.topic_head.bias.tolist())
        digest = self._digests.get(key) or weights_digest(self.model)
        self._digests = {key: digest}
        return digest

    def _assigner(self, topics: Topics) -> TopicAssigner:
        """Recent topics are embedded again only if the model has changed, which its topic head would show."""
        key = tuple(topics.items()), self.model.config.topic_threshold, tuple(self.model.topic_head.bias.tolist())
        recent = self._assigners.copy()  # replaced and never changed, so that threads need no lock
        recent[key] = assigner = recent.pop(key, None) or topic_assigner(self.model, topics)
        self._assigners = dict(list(recent.items())[-REMEMBERED_TOPIC_SETS:])
        return assigner

    def postprocess(self, judged: Judged, all_scores: bool = False) -> list[Result]:  # type: ignore[override]
        config = self.model.config
        return ResultBuilder(judged, config.labels, all_scores, requests=config.codes).build()

    def save_pretrained(self, save_directory: Any, **kwargs: Any) -> None:
        """Write the same complete folder as the model's `save_pretrained`."""
        self.model.save_pretrained(save_directory, **kwargs)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> Any:
        """Upload the same complete folder as the model's `push_to_hub`."""
        return self.model.push_to_hub(repo_id, **kwargs)
