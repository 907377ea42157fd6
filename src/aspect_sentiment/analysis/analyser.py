"""A model by name, and what it is asked. It is loaded only when it is first used."""

import hashlib
import heapq
import math
import os
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..corpora.languages import SAMPLE, foreign_language
from ..pipelines.batching import pools
from ..pipelines.calls import Run
from ..pipelines.judgements import Judgement, Vectors
from ..pipelines.topic_rules import TopicRule
from ..processing.text_requests import Request
from ..reviews.records import Text
from ..store.findings import StoredModel

DEFAULT_MODEL = "small"
Judged = list[tuple[str | None, Judgement]]  # a text's judgements, each after its aspect's name if that was asked for


@dataclass
class Analyser:
    """`model` is a name, a loaded model or a pipeline, or else `default` is used. `arguments` are the pipeline's."""

    model: Any = None
    arguments: dict[str, Any] = field(default_factory=dict)
    device: str | None = None
    dtype: str | None = None
    fast: bool | None = None  # whether to run in int8. By default a ready model does, on a CPU
    default: str = DEFAULT_MODEL

    @cached_property
    def pipe(self) -> Any:
        from .loading import load_pipeline, pipeline_around

        if hasattr(self.model, "judge"):
            return self.model
        if hasattr(self.model, "postprocess"):  # the remote code of an earlier release
            return pipeline_around(self.model.model, self.model.device)
        if hasattr(self.model, "config"):
            return pipeline_around(self.model, self.model.device)
        return load_pipeline(str(self.model or self.default), self.device, self.dtype, self.fast)

    def torch_model(self) -> Any:
        """The model as it was given or stored, and not its int8 export."""
        return (self if self.fast is False else replace(self, fast=False)).pipe.model

    @property
    def config(self) -> Any:
        return self.pipe.model.config

    @property
    def name(self) -> str:
        """A name that finds the model again from any folder."""
        from ..ready.resolve import ready_name

        is_name = isinstance(self.model, str | os.PathLike | None)
        name = str(self.model or self.default) if is_name else self.pipe.model.name_or_path
        return ready_name(name) or (str(Path(name).resolve()) if name and os.path.isdir(name) else name)

    def asking(self, **arguments: Any) -> "Analyser":
        """The same loaded model with other arguments."""
        other = replace(self, arguments=arguments)
        other.pipe = self.pipe
        return other

    @cached_property
    def weights(self) -> str:
        return str(self.pipe.weights_digest())

    @property
    def identity(self) -> str:
        """A hash of all the weights, and of the settings and the arguments that change what is found with them."""
        config = self.config
        thresholds = config.tag_threshold, config.opinion_threshold, config.topic_threshold
        settings = config.labels, config.temperature, config.max_length, config.lowercase, thresholds
        arguments = sorted((name, value) for name, value in self.arguments.items() if value)
        return hashlib.sha256(ascii((self.weights, settings, arguments)).encode()).hexdigest()

    def described(self) -> StoredModel:
        self._check_arguments()
        config = self.config
        return StoredModel(
            name=self.name,
            identity=self.identity,
            weights=self.weights,
            labels=config.labels,
            width=config.encoder_config.hidden_size,
            has_opinions=config.opinions,
            has_requests=config.codes,
            topic_rule=TopicRule.of(config)._asdict() if config.topics else None,
            arguments=self.arguments,
            loading={"fast": bool(self.fast), "dtype": self.dtype or ("float32" if self.fast is False else None)},
        )

    def _check_arguments(self) -> None:
        if not self.arguments.get("aspects") and not self.config.tagger:
            raise ValueError(f"{self.name} cannot find aspects by itself. Name them with `aspects`.")
        self.pipe([], **self.arguments)

    def _check_scores(self, scores: Iterable[float | None]) -> None:
        """Sound weights can still overflow, most easily in half precision."""
        if any(math.isnan(score or 0) for score in scores):
            raise ValueError(f"{self.name} gave NaN for a score. Use float32 as `dtype`, or another checkpoint.")

    def __call__(self, texts: Iterable[Any]) -> Iterator[Any]:
        """The pipeline's results for each text or record."""
        self._check_arguments()
        return map(self._checked_results, self.pipe(iter(texts), **self.arguments))

    def _checked_results(self, results: list[Any]) -> list[Any]:
        self._check_scores(result["score"] for result in results)
        return results

    def judge(self, texts: Iterable[Text]) -> Iterator[Judged]:
        """All that the model finds in each text, with the vectors from which topics can be assigned later."""
        aspects, run = self.arguments.get("aspects"), Run(None, self.arguments.get("threshold"), self.config.opinions)
        for pool in pools(self.pipe.preprocess(text.own_words, aspects, text.question) for text in texts):
            with self.pipe.device_placement():
                found = self.pipe.judge(pool, run)
            for request, judgements in zip(pool, found, strict=True):
                self._check_scores(each.probabilities[0] for each in judgements)
                yield _named(request, judgements)

    def embed(self, phrases: Sequence[str]) -> Vectors:
        return self.pipe.embed(phrases)

    def warnings(self, texts: Iterable[str]) -> list[str]:
        """Reasons to doubt what the model will say of these texts.

        Where most are in a language that it never learnt, it is used only if the user has named it.
        """
        chance = random.Random(0)
        sample = heapq.nsmallest(SAMPLE, filter(str.strip, texts), key=lambda _: chance.random())
        foreign = foreign_language(sample, (self.config.provenance or {}).get("language", ()))
        if foreign is None:
            return []
        if foreign.is_most and self.model is None:
            raise ValueError(foreign.refusal(self.name))
        return [foreign.warning()]


def _named(request: Request, judgements: Sequence[Judgement]) -> Judged:
    if request.aspects is None:
        return [(None, each) for each in judgements]
    names = request.names_by_span()
    return [(name, each) for each in judgements for name in names[each.aspect]]
