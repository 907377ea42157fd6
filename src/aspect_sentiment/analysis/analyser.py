"""A model by name, and what it is asked. torch and transformers are imported only when the model is first used."""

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
from ..pipelines.judgements import Judgement, Vectors, by_opinion
from ..pipelines.topic_rules import TopicRule
from ..processing.text_requests import Request
from ..reviews.records import Text
from ..store.findings import StoredModel

DEFAULT_MODEL = "small"
Judged = list[tuple[str | None, Judgement]]  # a text's judgements, each after its aspect's name if that was asked for


def register_models() -> None:
    """Importing the package does this, but the installed command skips that."""
    from transformers.pipelines import PIPELINE_REGISTRY

    from ..configuration.configuration_base import TASK
    from ..registration import register

    if TASK not in PIPELINE_REGISTRY.supported_tasks:
        register()


@dataclass
class Analyser:
    """`model` is a name, a loaded model or a pipeline, or else `default` is used. `arguments` are the pipeline's."""

    model: Any = None
    arguments: dict[str, Any] = field(default_factory=dict)
    device: str | None = None
    dtype: str | None = None
    fast: bool = False
    default: str = DEFAULT_MODEL

    @cached_property
    def pipe(self) -> Any:
        from ..configuration.configuration_base import TASK
        from ..pipelines.pipeline_aspect_sentiment import AspectSentimentPipeline

        if hasattr(self.model, "postprocess"):
            return self.model
        if hasattr(self.model, "config"):
            return AspectSentimentPipeline(self.model, task=TASK, device=self.model.device)
        return AspectSentimentPipeline(self._load(), task=TASK, device="cpu" if self.fast else self.device)

    def _load(self) -> Any:
        import torch

        from ..ready.resolve import load_model

        if self.dtype not in (None, "float32", "bfloat16", "float16"):
            raise ValueError(f"`dtype` must be float32, bfloat16 or float16, but is {self.dtype!r}.")
        if self.fast and (self.dtype not in (None, "float32") or self.device not in (None, "cpu")):
            raise ValueError("`fast` runs in int8 on the CPU, so it takes no other `dtype` or `device`.")
        register_models()
        model = load_model(str(self.model or self.default), dtype=self.dtype and getattr(torch, self.dtype))
        if self.fast:
            from ..runtime.export import fast_export

            model = load_model(str(fast_export(model)))
        try:
            return model.to(self.device or model.device)
        except (AssertionError, RuntimeError) as error:
            raise ValueError(f"`device` {self.device} cannot be used: {error}") from None

    @property
    def config(self) -> Any:
        return self.pipe.model.config

    @property
    def name(self) -> str:
        """A name that finds the model again from any folder."""
        from ..ready.resolve import HERE, READY_MODELS

        is_name = isinstance(self.model, str | os.PathLike | None)
        name = str(self.model or self.default) if is_name else self.pipe.model.name_or_path
        if name in READY_MODELS or not (name and os.path.isdir(name)):
            return name
        folder = Path(name).resolve()
        return folder.name if folder == (HERE / folder.name).resolve() else str(folder)

    def asking(self, **arguments: Any) -> "Analyser":
        """The same loaded model with other arguments."""
        other = replace(self, arguments=arguments)
        other.pipe = self.pipe
        return other

    @cached_property
    def weights(self) -> str:
        from ..pipelines.phrases import weights_digest

        return weights_digest(self.pipe.model)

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
            loading={"fast": self.fast, "dtype": self.dtype},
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
        from ..pipelines.inference import judge

        aspects, threshold, model = self.arguments.get("aspects"), self.arguments.get("threshold"), self.pipe.model
        for pool in pools(self.pipe.preprocess(text.own_words, aspects, text.question) for text in texts):
            with self.pipe.device_placement():
                found = judge(model.eval(), pool, threshold=threshold, opinions=self.config.opinions)
            for request, judgements in zip(pool, map(by_opinion, found), strict=True):
                self._check_scores(each.probabilities[0] for each in judgements)
                yield _named(request, judgements)

    def embed(self, phrases: Sequence[str]) -> Vectors:
        from ..pipelines.phrases import embed_phrases

        return embed_phrases(self.pipe.model.eval(), phrases)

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
