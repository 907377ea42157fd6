"""Letting a teacher model write a student's targets, once, before training."""

from collections.abc import Sequence

from tqdm.auto import tqdm

from ..corpora.records import Aspect, Record, span_of
from ..evaluation.calibration import with_temperature
from ..evaluation.outcomes import Verdicts, best_label, gold_request, label_keys, run_requests
from ..pipelines.model_protocol import SentimentModel
from ..processing.text_requests import Request


class Teacher:
    """Gives aspects `probabilities` over the student's `labels`. Its aspects and labels are model-labelled."""

    def __init__(self, model: SentimentModel, labels: Sequence[str], weight: float, temperature: float) -> None:
        own = label_keys(model.config)
        if sorted(own) != sorted(labels):
            raise ValueError(f"The teacher's labels are {', '.join(own)}, but the student's are {', '.join(labels)}.")
        if not 0 <= weight <= 1 or temperature <= 0:
            raise ValueError("`teacher_weight` must be from 0 to 1, and `teacher_temperature` above 0.")
        self.model, self.labels, self.weight, self.temperature = model, labels, weight, temperature
        self.order = [own.index(label) for label in labels]

    def _ask(self, requests: Sequence[Request]) -> list[Verdicts]:
        with tqdm(total=len(requests), desc="Teacher", unit="text") as bar:
            verdicts = run_requests(self.model, requests, bar.update)
        return [{span: self._softened(p) for span, p in text.items()} for text in verdicts]

    def _softened(self, probabilities: list[float]) -> list[float]:
        return with_temperature([probabilities[index] for index in self.order], self.temperature)

    def soften(self, records: Sequence[Record]) -> list[Record]:
        """Mix the teacher's view into each gold label."""
        requests = [gold_request(record) for record in records]
        results = []
        for record, verdicts in zip(records, self._ask(requests), strict=True):
            aspects = [aspect.copy() for aspect in record["aspects"]]
            for aspect in aspects:
                if taught := verdicts.get(span_of(aspect)):
                    aspect["probabilities"] = [
                        self.weight * probability + (1 - self.weight) * (label == aspect["label"])
                        for label, probability in zip(self.labels, taught, strict=True)
                    ]
            results.append(record | {"aspects": aspects})
        return results

    def label(self, records: Sequence[Record]) -> list[Record]:
        """Find and judge the aspects of raw texts."""
        if not self.model.config.tagger:
            raise ValueError("The teacher has no tagger, so it cannot label raw text.")
        results = []
        for record, verdicts in zip(records, self._ask([Request(r["text"], None) for r in records]), strict=True):
            aspects: list[Aspect] = [
                {"start": start, "end": end, "label": best_label(taught, self.labels), "probabilities": taught}
                for (start, end), taught in verdicts.items()
            ]
            results.append(record | {"aspects": aspects})
        return results
