"""Letting a teacher model write a student's targets, once, before training."""

import random
from collections.abc import Iterator, Sequence
from typing import TypeVar

import torch
from tqdm.auto import tqdm

from ..corpora.opinions import make_opinion
from ..corpora.records import Aspect, Opinion, Record, opinions_of, pair_of, span_of
from ..evaluation.calibration import with_temperature
from ..evaluation.outcomes import best_label, gold_request, label_keys, run_requests
from ..pipelines.inference import Judgement, by_aspect, by_opinion
from ..pipelines.model_protocol import SentimentModel
from ..pipelines.topic_matching import embed_phrases
from ..processing.text_requests import Request
from ..processing.words import overlaps

Mark = TypeVar("Mark", Aspect, Opinion)
WRONG_TOPICS = 12  # that a text which the teacher has labelled is told from


class Teacher:
    """Gives marks `probabilities` over the student's `labels`. The marks that it finds are model-labelled.

    With `opinions`, it teaches those too, and files them under the nearest of `topics`. Going by names, and not by
    vectors, lets the two models have different encoders.
    """

    def __init__(
        self,
        model: SentimentModel,
        labels: Sequence[str],
        weight: float,
        temperature: float,
        opinions: bool = False,
        topics: Sequence[str] = (),
    ) -> None:
        own = label_keys(model.config)
        if sorted(own) != sorted(labels):
            raise ValueError(f"The teacher's labels are {', '.join(own)}, but the student's are {', '.join(labels)}.")
        if not 0 <= weight <= 1 or temperature <= 0:
            raise ValueError("`teacher_weight` must be from 0 to 1, and `teacher_temperature` above 0.")
        self.model, self.labels, self.weight, self.temperature = model, labels, weight, temperature
        self.order = [own.index(label) for label in labels]
        self.opinions = opinions and model.config.opinions and model.config.tagger
        self.topics = topics if model.config.topics else ()
        self.topic_vectors = embed_phrases(model, self.topics)

    def _ask(self, requests: Sequence[Request], opinions: bool = False) -> Iterator[list[Judgement]]:
        with tqdm(total=len(requests), desc="Teacher", unit="text") as bar:
            for judgements in run_requests(self.model, requests, bar.update, opinions):
                yield [each._replace(probabilities=self._softened(each.probabilities)) for each in judgements]

    def _softened(self, probabilities: list[float]) -> list[float]:
        return with_temperature([probabilities[index] for index in self.order], self.temperature)

    def _mixed(self, mark: Mark, taught: list[float] | None) -> Mark:
        mixed = mark.copy()
        if taught:
            gold = [label == mark["label"] for label in self.labels]
            mixed["probabilities"] = [
                self.weight * p + (1 - self.weight) * g for p, g in zip(taught, gold, strict=True)
            ]
        return mixed

    def _view_of(self, opinion: Opinion, found: Sequence[Judgement]) -> list[float] | None:
        """The teacher's probabilities for a gold pair, if it found much the same pair."""
        aspect, words = pair_of(opinion)
        same = (j for j in found if overlaps(j.opinion, words) and (j.aspect == aspect or overlaps(j.aspect, aspect)))
        return next((judgement.probabilities for judgement in same), None)

    def soften(self, records: Sequence[Record]) -> list[Record]:
        """Mix the teacher's view into each gold label."""
        results = []
        for record, judged in zip(records, self._ask(list(map(gold_request, records))), strict=True):
            verdicts = by_aspect(judged)
            results.append(record | {"aspects": [self._mixed(a, verdicts.get(span_of(a))) for a in record["aspects"]]})
        if paired := [record for record in results if self.opinions and opinions_of(record)]:
            for record, found in zip(paired, self._ask([Request(r["text"], None) for r in paired], True), strict=True):
                record["opinions"] = [self._mixed(each, self._view_of(each, found)) for each in opinions_of(record)]
        return results

    def _with_opinions(self, record: Record, found: list[Judgement]) -> Record:
        opinions = [make_opinion(each.pair, best_label(each.probabilities, self.labels)) for each in found]
        for opinion, each in zip(opinions, found, strict=True):
            opinion["probabilities"] = each.probabilities
        record = record | {"opinions": opinions, "opinion_coverage": "all"}
        if not (self.topics and found):
            return record
        cosines = torch.stack([j.topic_vector for j in found if j.topic_vector is not None]) @ self.topic_vectors.T
        fits = cosines >= self.model.config.topic_threshold
        for opinion, best, fit in zip(opinions, cosines.argmax(dim=1).tolist(), fits.any(dim=1), strict=True):
            opinion["topic"] = self.topics[best] if fit else None
        wrong = [name for name, fit in zip(self.topics, fits.any(dim=0).tolist(), strict=True) if not fit]
        wrong = random.Random(record["text"]).sample(wrong, min(WRONG_TOPICS, len(wrong)))
        return record | {"topics": sorted({*wrong, *(topic for each in opinions if (topic := each["topic"]))})}

    def label(self, records: Sequence[Record]) -> list[Record]:
        """Find and judge the aspects and opinions of raw texts."""
        if not self.model.config.tagger:
            raise ValueError("The teacher has no tagger, so it cannot label raw text.")
        results, requests = [], [Request(record["text"], None) for record in records]
        for record, judged in zip(records, self._ask(requests, self.opinions), strict=True):
            aspects: list[Aspect] = [
                {"start": start, "end": end, "label": best_label(taught, self.labels), "probabilities": taught}
                for (start, end), taught in by_aspect(judged).items()
            ]
            record = record | {"aspects": aspects}
            results.append(self._with_opinions(record, by_opinion(judged)) if self.opinions else record)
        return results
