"""What checks taught a model of a topic: a row of terms that correct its logit. `teaching.fitting` finds them.

logit = SCALE * the model's own logit + BIAS + WHOLE_TEXT (if the finding is one) + VECTOR @ the finding's vector
"""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..processing.topic_requests import Taught, Topics
from .judgements import Vectors

SCALE, BIAS, WHOLE_TEXT, VECTOR = 0, 1, 2, slice(3, None)


def no_lessons(topics: int, width: int) -> Vectors:
    lessons = np.zeros((topics, VECTOR.start + width), dtype=np.float32)
    lessons[:, SCALE] = 1
    return lessons


def corrected(logits: Vectors, lessons: Vectors, vectors: Vectors, is_whole_text: NDArray[Any]) -> Vectors:
    by_kind = lessons[:, BIAS] + is_whole_text[:, None] * lessons[:, WHOLE_TEXT]
    return logits * lessons[:, SCALE] + by_kind + vectors @ lessons[:, VECTOR].T


def as_taught(lesson: Vectors, model: str) -> Taught:
    return Taught(model, base64.b64encode(lesson.astype("<f2").tobytes()).decode())


def lessons_of(topics: Topics, width: int) -> Vectors | None:
    """`[topics, terms]`, unless no topic was taught."""
    if not any(topic.taught for topic in topics.values()):
        return None
    lessons = no_lessons(len(topics), width)
    for lesson, (name, topic) in zip(lessons, topics.items(), strict=True):
        if topic.taught:
            try:
                lesson[:] = np.frombuffer(base64.b64decode(topic.taught.terms, validate=True), "<f2").reshape(
                    len(lesson)
                )
            except ValueError:
                lesson[:] = np.nan
            if not np.isfinite(lesson).all():
                raise ValueError(f"`taught` of the topic {name!r:.60} is damaged. Take it from its analysis again.")
    return lessons


def check_model(topics: Topics, digest: str) -> None:
    """Another model's vectors mean other things, so a lesson would give it wrong topics without a sign."""
    for name, topic in topics.items():
        if topic.taught and topic.taught.model != digest:
            raise ValueError(
                f"The topic {name!r:.60} was taught with another model. Use that one, not in half precision, or give "
                "this one to the analysis, which then learns from its checks again."
            )
