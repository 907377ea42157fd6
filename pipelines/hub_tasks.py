"""The Hub's standard tasks, each as a call of the pipeline and a shape for its results."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..processing.terms import TermFinder
from .result_fields import Result

TEXT, TOKEN, ZERO_SHOT = "text-classification", "token-classification", "zero-shot-classification"
PARAMETERS = {
    TEXT: ("top_k", "function_to_apply"),
    TOKEN: ("aggregation_strategy", "ignore_labels", "stride"),
    ZERO_SHOT: ("candidate_labels", "multi_label", "hypothesis_template"),
}


def verdict(results: Sequence[Result], labels: Sequence[str]) -> dict[str, float]:
    """One set of label probabilities for a text: those of its surest complaint, or else of its surest opinion.

    A text with neither is neutral, and where the model has no such label, all of its labels are as likely.
    """
    by_meaning = {label.lower(): label for label in labels}
    negative, neutral = by_meaning.get("negative"), by_meaning.get("neutral")
    if judged := [result for result in results if result["label"]]:
        first = max(judged, key=lambda each: (each["label"] == negative, each["label"] != neutral, each["score"]))
        return dict(first["scores"] or {})
    return {label: float(label == neutral) if neutral else 1 / len(labels) for label in labels}


def classification_arguments(config: Any, text: str, pair: str | None) -> dict[str, Any]:
    """How to ask for a text's verdict, or for that on `pair`. A pair that the text does not name is a topic."""
    if pair is None and not config.tagger:
        raise ValueError(
            'This model cannot find aspects by itself. Name one, as in {"text": ..., "text_pair": "soup"}.'
        )
    if pair is None:
        return {"all_scores": True, "opinions": config.opinions}
    if config.topics and config.tagger and not TermFinder(text).mentions(pair):
        return {"all_scores": True, "topics": pair}
    return {"all_scores": True, "aspects": pair}


def about_the_pair(results: Sequence[Result]) -> list[Result]:
    """Without the results that were asked for a topic, and have none."""
    return [result for result in results if result.get("topic", True)]


def _ranked(scores: Mapping[str, float]) -> list[dict[str, Any]]:
    return [{"label": label, "score": scores[label]} for label in sorted(scores, key=lambda label: -scores[label])]


def _task_of(data: Mapping[str, Any], may_be_client: bool) -> str | None:
    """`InferenceClient` does not name its task. Without parameters, it sends the same for two of them."""
    parameters = data.get("parameters")
    for task, names in PARAMETERS.items():
        if any(name in (parameters or ()) for name in names):
            return task
    inputs = data["inputs"]
    is_pair = isinstance(inputs, Mapping) and "text_pair" in inputs
    is_bare = may_be_client and parameters == {} and (is_pair or isinstance(inputs, str))
    return TEXT if is_bare else None


class EndpointRequest:
    """A body of `{"inputs", "parameters"}`: the `inputs` and `arguments` for the pipeline, and its `answer`.

    Args:
        task: One of `PARAMETERS`. By default the parameters tell, and those of no such task are the pipeline's own.
        may_be_client: Whether empty parameters mean `TEXT`, the task of the model's page.
    """

    def __init__(self, data: Any, config: Any, task: str | None = None, may_be_client: bool = True) -> None:
        if not isinstance(data, Mapping) or "inputs" not in data:
            raise ValueError('The request must be a JSON object with "inputs", such as {"inputs": "Great soup."}.')
        if not isinstance(data.get("parameters"), Mapping | None):
            raise ValueError('"parameters" must be a JSON object, such as {"aspects": ["soup"]}.')
        self.task, self.labels = task or _task_of(data, may_be_client), config.labels
        self.inputs, self.arguments = data["inputs"], dict(data.get("parameters") or {})
        taken = {name: self.arguments.pop(name, None) for name in PARAMETERS.get(self.task or "", ())}
        self.options = {name: value for name, value in taken.items() if value is not None}
        if self.task == TEXT:
            self._ask_for_a_verdict(config)
        elif self.task == TOKEN and not isinstance(self.options.get("ignore_labels", []), list):
            raise TypeError("`ignore_labels` must be a list of labels.")
        elif self.task == ZERO_SHOT:
            self._ask_for_topics()

    def _ask_for_a_verdict(self, config: Any) -> None:
        top_k = self.options.get("top_k", 1)
        if not isinstance(top_k, int) or top_k < 1:
            raise ValueError(f"`top_k` must be a whole number from 1, but is {top_k!r:.60}.")
        if self.options.get("function_to_apply", "softmax") != "softmax":
            raise ValueError("The scores are probabilities, so `function_to_apply` can only be softmax.")
        text: Any = ""
        pair = None
        if isinstance(self.inputs, Mapping) and "text_pair" in self.inputs:
            text, pair = self.inputs.get("text"), self.inputs["text_pair"]
            if not isinstance(text, str) or not isinstance(pair, str | None):
                raise TypeError('"text" and "text_pair" must be strings.')
            self.inputs = text
        if self.arguments.get("aspects"):
            self.arguments["all_scores"] = True
        else:
            self.arguments |= classification_arguments(config, text, pair)

    def _ask_for_topics(self) -> None:
        names = self.options.get("candidate_labels")
        if isinstance(names, str):  # as the Hub's widget sends them
            names = [name.strip() for name in names.split(",") if name.strip()]
        if not isinstance(names, list):
            raise TypeError("`candidate_labels` must be a list of topics.")
        self.arguments["topics"] = names

    def answer(self, results: Any) -> Any:
        """What the pipeline gave for `inputs`, in the task's shape."""
        if self.task is None:
            return results
        shape = {TEXT: self._labels, TOKEN: self._entities, ZERO_SHOT: self._topics}[self.task]
        if isinstance(self.inputs, list):
            return list(map(shape, results))
        return [shape(results)] if self.task == TEXT else shape(results)

    def _labels(self, results: Sequence[Result]) -> list[dict[str, Any]]:
        return _ranked(verdict(about_the_pair(results), self.labels))[: self.options.get("top_k")]

    def _entities(self, results: Sequence[Result]) -> list[dict[str, Any]]:
        return [
            {"entity_group": r["label"], "score": r["score"], "word": r["aspect"], "start": r["start"], "end": r["end"]}
            for r in results
            if r["start"] is not None and r["label"] not in self.options.get("ignore_labels", ())
        ]

    def _topics(self, results: Sequence[Result]) -> list[dict[str, Any]]:
        """A topic scores as the opinion that fits it best, and 0 without any."""
        scores = dict.fromkeys(self.arguments["topics"], 0.0)
        for result in results:
            if topic := result["topic"]:
                scores[topic] = max(scores[topic], result["topic_score"] or 0.0)
        if not self.options.get("multi_label") and (total := sum(scores.values())):
            scores = {topic: score / total for topic, score in scores.items()}
        return _ranked(scores)
