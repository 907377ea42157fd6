"""Letting a teacher model write a student's targets, once, before training."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from tqdm.auto import tqdm

from ..corpora.opinions import make_opinion
from ..corpora.records import Aspect, Opinion, Record, opinions_of, pair_of, span_of
from ..evaluation.calibration import with_temperature
from ..evaluation.outcomes import gold_request, label_keys, raw_request, run_requests
from ..pipelines.judgements import Judgement, best_label, by_aspect, by_opinion
from ..pipelines.model_protocol import SentimentModel
from ..pipelines.phrases import topic_assigner
from ..pipelines.topic_assigner import TopicAssigner
from ..processing.text_requests import Request
from ..processing.topic_requests import Topic
from ..processing.words import overlaps
from .placing import is_unplaced, with_spans

Mark = TypeVar("Mark", Aspect, Opinion)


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
        self.topics = list(topics) if model.config.topics else []

    @cached_property
    def assigner(self) -> TopicAssigner:
        return topic_assigner(self.model, dict.fromkeys(self.topics, Topic()))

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

    def _found(self, records: Sequence[Record]) -> Iterator[list[Judgement]]:
        """What the teacher finds in the raw texts, leaving out its verdicts on them as a whole."""
        for judged in self._ask(list(map(raw_request, records)), self.opinions):
            yield [each for each in judged if not each.is_whole_text]

    def soften(self, records: Sequence[Record]) -> list[Record]:
        """Mix the teacher's view into each gold label, and let it mark the words of texts that have only codes."""
        results = []
        for record, judged in zip(records, self._ask(list(map(gold_request, records))), strict=True):
            verdicts = by_aspect(judged)
            results.append(record | {"aspects": [self._mixed(a, verdicts.get(span_of(a))) for a in record["aspects"]]})
        paired = [record for record in results if self.opinions and (opinions_of(record) or is_unplaced(record))]
        for record, found in zip(paired, self._found(paired), strict=True):
            if is_unplaced(record):
                record.update(with_spans(record, found, self.labels))
            else:
                record["opinions"] = [self._mixed(each, self._view_of(each, found)) for each in opinions_of(record)]
        return results

    def _with_opinions(self, record: Record, found: list[Judgement]) -> Record:
        opinions = [make_opinion(each.pair, best_label(each.probabilities, self.labels)) for each in found]
        for opinion, each in zip(opinions, found, strict=True):
            opinion["probabilities"] = each.probabilities
        record = record | {"opinions": opinions, "opinion_coverage": "all"}
        if not self.topics:
            return record
        for opinion, match in zip(opinions, self.assigner.matches([found])[0], strict=True):
            opinion["topic"] = match.topic
        return record | {"topics": self.topics}

    def label(self, records: Sequence[Record]) -> list[Record]:
        """Find and judge the aspects and opinions of raw texts."""
        if not self.model.config.tagger:
            raise ValueError("The teacher has no tagger, so it cannot label raw text.")
        results = []
        for record, judged in zip(records, self._found(records), strict=True):
            aspects: list[Aspect] = [
                {"start": start, "end": end, "label": best_label(taught, self.labels), "probabilities": taught}
                for (start, end), taught in by_aspect(judged).items()
            ]
            record = record | {"aspects": aspects}
            results.append(self._with_opinions(record, by_opinion(judged)) if self.opinions else record)
        return results
