"""Letting a teacher model write a student's targets, once, before training."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
from tqdm.auto import tqdm

from ..corpora.opinions import make_opinion
from ..corpora.records import Aspect, Opinion, Record, opinions_of, pair_of, span_of
from ..evaluation.calibration import with_temperature
from ..evaluation.outcomes import gold_request, label_keys, raw_request, run_requests
from ..pipelines.judgements import Judgement, best_label, by_aspect, by_opinion
from ..pipelines.model_protocol import SentimentModel
from ..processing.text_requests import Request
from ..processing.words import overlaps
from .made_up_codebooks import CodebookMaker
from .placing import is_unplaced, with_spans

Mark = TypeVar("Mark", Aspect, Opinion)


class Teacher:
    """Gives marks `probabilities` over the student's `labels`. The marks that it finds are model-labelled.

    With `opinions`, it teaches those too. With `topics`, it also teaches how near they are to these and other names,
    in the `raw_texts` that it is to label.
    """

    def __init__(
        self,
        model: SentimentModel,
        labels: Sequence[str],
        weight: float,
        temperature: float,
        opinions: bool = False,
        topics: Sequence[str] = (),
        raw_texts: int = 0,
    ) -> None:
        own = label_keys(model.config)
        if sorted(own) != sorted(labels):
            raise ValueError(f"The teacher's labels are {', '.join(own)}, but the student's are {', '.join(labels)}.")
        if not 0 <= weight <= 1 or temperature <= 0:
            raise ValueError("`teacher_weight` must be from 0 to 1, and `teacher_temperature` above 0.")
        self.model, self.labels, self.weight, self.temperature = model, labels, weight, temperature
        self.order = [own.index(label) for label in labels]
        self.opinions = opinions and model.config.opinions and model.config.tagger
        has_topics = topics and self.opinions and model.config.topics
        self.maker = CodebookMaker(model, topics, raw_texts) if has_topics else None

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
        """What the teacher finds in the raw texts. One that takes several windows gets no verdict as a whole."""
        for judged in self._ask(list(map(raw_request, records)), self.opinions):
            in_words = [each for each in judged if not each.is_whole_text]
            yield judged if len(judged) == len(in_words) + 1 else in_words

    def soften(self, records: Sequence[Record]) -> list[Record]:
        """Mix the teacher's view into each gold label, and let it mark the words of texts that have only codes."""
        results = []
        for record, judged in zip(records, self._ask(list(map(gold_request, records))), strict=True):
            verdicts = by_aspect(judged)
            results.append(record | {"aspects": [self._mixed(a, verdicts.get(span_of(a))) for a in record["aspects"]]})
        paired = [record for record in results if self.opinions and (opinions_of(record) or is_unplaced(record))]
        for record, found in zip(paired, self._found(paired), strict=True):
            if is_unplaced(record):
                record.update(with_spans(record, [each for each in found if not each.is_whole_text], self.labels))
            else:
                record["opinions"] = [self._mixed(each, self._view_of(each, found)) for each in opinions_of(record)]
        return results

    def _marked(self, record: Record, found: list[Judgement]) -> Record:
        aspects: list[Aspect] = [
            {"start": start, "end": end, "label": best_label(taught, self.labels), "probabilities": taught}
            for (start, end), taught in by_aspect(found).items()
        ]
        if not self.opinions:
            return record | {"aspects": aspects}
        opinions = [
            make_opinion(each.pair, best_label(each.probabilities, self.labels))
            | {"probabilities": each.probabilities, "request": each.is_request}
            for each in by_opinion(found)
        ]
        return record | {"aspects": aspects, "opinions": opinions, "opinion_coverage": "all"}

    def label(self, records: Sequence[Record]) -> list[Record]:
        """Find and judge the aspects and opinions of raw texts."""
        if not self.model.config.tagger:
            raise ValueError("The teacher has no tagger, so it cannot label raw text.")
        found = list(self._found(records))
        results = list(map(self._marked, records, found))
        if self.maker is None:
            return results
        pairs = list(map(by_opinion, found))
        for group, phrases, vectors in self.maker.codebooks([record["text"] for record in records], pairs):
            for index in group:
                results[index]["phrases"] = phrases
                cosines = np.array([each.topic_vector for each in pairs[index]]) @ vectors.T
                for opinion, own in zip(opinions_of(results[index]), cosines, strict=True):
                    opinion["cosines"] = np.rint(1000 * own).astype(int).tolist()
        return results
