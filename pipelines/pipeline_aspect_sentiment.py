"""The `aspect-sentiment` pipeline."""

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from torch.utils.data import Dataset
from transformers import AutoTokenizer, Pipeline

from ..processing.processor import AspectSentimentProcessor
from ..processing.text_requests import Request, as_aspect_list, parse_request
from ..processing.topic_requests import Topics, parse_topics
from .batching import pools
from .explanations import explain_request
from .inference import by_opinion, judge
from .results import Judged, Result, ResultBuilder
from .topic_matching import TopicMatcher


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
        self._last_matcher: tuple[Any, TopicMatcher] | None = None
        super().__init__(model.eval(), tokenizer=model.processor.tokenizer, **kwargs)

    def _sanitize_parameters(self, **parameters: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        given = {name: value for name, value in parameters.items() if value is not None}
        if "aspects" in given:
            given["aspects"] = as_aspect_list(given["aspects"])
        if "topics" in given:
            given["topics"] = parse_topics(given["topics"])
        if given.get("opinions", False) not in (True, False):
            raise TypeError(f"`opinions` must be True or False, but is {given['opinions']!r:.60}.")
        for head in ("topics", "opinions"):
            if given.get(head) and not getattr(self.model.config, head):
                raise ValueError(f"This model has no head for {head}. Use one that was trained with `--{head} true`.")
        if not 0 < given.get("threshold", 0.5) < 1:
            raise ValueError(f"`threshold` must be between 0 and 1, but is {given['threshold']}.")
        if operator.index(given.get("batch_size", 1)) < 1:
            raise ValueError(f"`batch_size` must be at least 1, but is {given['batch_size']}.")
        stages = (("aspects",), ("opinions", "topics", "batch_size", "threshold", "explain"), ("all_scores",))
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
            topics: Names, or a mapping from names to example phrases. Implies `opinions`, and adds each one's topic.
            threshold: How sure the model must be of an aspect or an opinion that it finds. Lower finds more.
            all_scores: Add every label's probability.
            explain: Add the evidence words and the model's own structure.
            batch_size: At most this many encoder inputs at once. By default batches are sized by their tokens.
            num_workers: Accepted like any pipeline's, and unused: the tokenizer has threads of its own.

        Returns:
            A list of results for one text, a list of such lists for a sequence, and a lazy iterator for a stream.
        """
        before, during, after = self._sanitize_parameters(aspects=aspects, **kwargs)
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
        requests: Iterable[Request] = (self.preprocess(item, position=i, **before) for i, item in enumerate(items))
        if isinstance(items, Iterator | Dataset) or not hasattr(items, "__len__"):
            return self._stream(requests, during, after)
        results = list(self._stream(list(requests), during, after))  # every item is checked before any is run
        return results[0] if single else results

    def _stream(
        self, requests: Iterable[Request], during: dict[str, Any], after: dict[str, Any]
    ) -> Iterator[list[Result]]:
        for pool in pools(requests):
            with self.device_placement():
                judged = self._judge(pool, **during)
            yield from (self.postprocess(each, **after) for each in judged)

    def preprocess(self, item: Any, aspects: list[Any] | None = None, position: int = 0) -> Request:  # type: ignore[override]
        request = parse_request(item, aspects, position)
        if request.aspects is None and not self.model.config.tagger:
            if request.text.strip():
                raise ValueError(f"Item {position}: this model has no tagger to find aspects with. Pass `aspects`.")
            request.aspects = []
        return request

    def _forward(self, request: Request, **during: Any) -> Judged:  # type: ignore[override]
        return self._judge([request], **during)[0]

    def _judge(
        self,
        requests: Sequence[Request],
        opinions: bool = False,
        topics: Topics | None = None,
        batch_size: int | None = None,
        threshold: float | None = None,
        explain: bool = False,
    ) -> list[Judged]:
        if self.model.training:
            self.model.eval()
        opinions = bool(opinions or topics)
        found = map(by_opinion, judge(self.model, requests, batch_size, threshold, opinions))
        judged = [Judged(request, judgements, opinions) for request, judgements in zip(requests, found, strict=True)]
        if topics:
            matches = iter(self._matcher(topics)([j.topic_vector for each in judged for j in each.judgements]))
            for each in judged:
                each.topics = {judgement.pair: next(matches) for judgement in each.judgements}
        for each in judged if explain else ():
            pairs = [judgement.pair for judgement in each.judgements]
            each.explanations = explain_request(self.model, each.request.text, pairs, batch_size)
        return judged

    def _matcher(self, topics: Topics) -> TopicMatcher:
        """The last topics are embedded again only if the model has changed, which its topic head would show."""
        key = list(topics.items()), self.model.config.topic_threshold, self.model.topic_head.bias.tolist()
        last = self._last_matcher
        if last is None or last[0] != key:
            self._last_matcher = last = key, TopicMatcher(self.model, topics)
        return last[1]

    def postprocess(self, judged: Judged, all_scores: bool = False) -> list[Result]:  # type: ignore[override]
        return ResultBuilder(judged, self.model.config.labels, all_scores).build()

    def save_pretrained(self, save_directory: Any, **kwargs: Any) -> None:
        """Write the same complete folder as the model's `save_pretrained`."""
        self.model.save_pretrained(save_directory, **kwargs)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> Any:
        """Upload the same complete folder as the model's `push_to_hub`."""
        return self.model.push_to_hub(repo_id, **kwargs)
