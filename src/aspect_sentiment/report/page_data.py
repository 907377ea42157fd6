"""What the page's script reads: columns to count under any filter, and the figures that it does not compute."""

import math
from typing import Any

import numpy as np

from . import differences, periods, statistics
from .categories import EMPTY, LEAST_GROUP, SMALLER
from .contents import Floats
from .figures import Figures
from .headlines import accuracy_text, ranking_titles
from .material import Heading
from .phrasing import with_interval
from .quoting import held_texts, page_bytes

LIMITS = {
    "side": differences.LEAST_SIDE,
    "hits": differences.LEAST_HITS,
    "splitStep": differences.SPLIT_STEP,
    "falseAlarms": statistics.FALSE_ALARMS,
    "group": LEAST_GROUP,
    "periods": periods.MOST_PERIODS,
    "readablePeriods": periods.READABLE_PERIODS,
    "readableReviews": periods.READABLE_REVIEWS,
}


def _numbers(values: Floats) -> list[float | None]:
    return [None if math.isnan(value) else int(value) if value.is_integer() else value for value in values.tolist()]


def _topic(heading: Heading) -> dict[str, Any]:
    sureness = f"Accuracy: {accuracy_text(heading.measured)}."
    if measured := heading.measured:
        shares = {"mention it": measured.share, "complain of it": measured.complaint_share}
        if corrected := [f"{with_interval(share)} {verb}" for verb, share in shares.items() if share]:
            sureness += f" Corrected for the model's mistakes, of all reviews {' and '.join(corrected)}."
    names = {"name": heading.name, "title": heading.title, "description": heading.description}
    return names | {"parent": heading.parent, "family": heading.family, "sureness": sureness}


def page_data(figures: Figures) -> dict[str, Any]:
    """`assets/data.js` describes it."""
    material, mentions, scale = figures.material, figures.material.mentions, figures.material.scale
    has_questions = len(material.questions) > 1
    data: dict[str, Any] = {
        "limits": LIMITS,
        "heading": "Topics" if material.has_topics else "Aspects",
        "isSentiment": material.is_sentiment,
        "kinds": material.kinds,
        "mainKinds": material.main_kinds,
        "rankingTitles": ranking_titles(material),
        "topics": list(map(_topic, material.topics)),
        "reasons": material.reasons.names,
        "ids": list(map(int, material.ids)),
        "rows": list(map(int, material.rows)),
        "counted": material.counted.astype(int).tolist(),
        "repeats": np.flatnonzero(material.is_repeat).tolist(),
        "questions": material.questions if has_questions else [],
        "answered": material.answered.astype(int).tolist() if has_questions else [],
        "exports": material.exports,
        "export": material.export.tolist() if len(material.exports) > 1 else None,
        "days": [None if day == periods.UNDATED else day for day in material.days.tolist()]
        if figures.periods
        else None,
        "scale": scale and {"name": scale.name, "high": scale.high, "isNps": scale.is_nps, "unit": material.unit},
        "ratings": scale and _numbers(material.ratings),
        "outcomes": _numbers(material.outcomes) if material.is_nps else None,
        "columns": [
            {"name": each.name, "values": each.values, "reviews": each.reviews.tolist(), "isOrdered": each.is_ordered}
            for each in material.categories
        ],
        "pooled": [SMALLER, EMPTY],
        "mentions": {
            "perReview": np.bincount(mentions.review, minlength=len(material.ids)).tolist(),
            "topic": mentions.topic.tolist(),
            "kinds": mentions.kinds.tolist(),
            "reason": material.reasons.reason.tolist(),
            "question": mentions.question.tolist() if has_questions else None,
        },
        "costs": [{"topic": cost.topic, "isClear": cost.is_clear, **cost.lost._asdict()} for cost in figures.costs],
        "rated": len(figures.rated),
        "sides": [{"name": side.name, "key": side.key} for side in figures.sides or ()],
    }
    return data | {"held": held_texts(material, page_bytes(data))}
