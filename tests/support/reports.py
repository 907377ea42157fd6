"""Made-up analyses for the report's writers, from plain rows that a test can count by itself."""

import random
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from aspect_sentiment.report.contents import NONE, Codes, Contents, Findings, Ratings, Reviews, Topic

LABELS = ["negative", "neutral", "positive"]
FIRST_ID = 1000
COSTS = {"waiting": 2.0, "price": 0.5, "noise": 0.0}
CODEBOOK = [Topic("visit"), Topic("waiting", 0), Topic("noise", 0), *map(Topic, ["price", "staff", "menu", "parking"])]


class Said(NamedTuple):
    """Words that are in a review's answer to `question`, and their topics. With neither, a code that no span shows."""

    aspect: str | None
    opinion: str | None
    topics: tuple[str, ...] = ()
    label: str = "negative"
    request: bool = False
    question: str = "text"
    score: float = 0.9


def row(text, *said, **columns):
    return {"text": text, "said": list(said), **columns}


def contents_of(rows, codebook=None, questions=("text",), scale=(1, 5), vector_of=None, **others):
    """The cells `date`, `rating` and `export` are taken for what they say."""
    found = [(review, said) for review, own in enumerate(rows) for said in own["said"]]
    coded = [(review, said) for review, said in found if not (said.aspect or said.opinion)]
    found = [each for each in found if each not in coded]

    def spans(field):
        words = [(rows[review][said.question], getattr(said, field)) for review, said in found]
        pairs = [(text.index(own), text.index(own) + len(own)) if own else (NONE, NONE) for text, own in words]
        return np.array(pairs, dtype=int).reshape(-1, 2)

    def column(name):
        return [own.get(name) for own in rows] if name in rows[0] else None

    findings = Findings(
        review=np.array([review for review, _ in found], dtype=int),
        question=np.array([questions.index(said.question) for _, said in found], dtype=int),
        aspect=spans("aspect"),
        opinion=spans("opinion"),
        label=np.array([LABELS.index(said.label) for _, said in found], dtype=int),
        score=np.array([said.score for _, said in found]),
        request=np.array([said.request for _, said in found]) if any(said.request for _, said in found) else None,
        vectors=vector_of and (lambda positions: np.array([vector_of(found[at][1]) for at in positions])),
    )
    if codebook is None:
        codebook = list(map(Topic, dict.fromkeys(topic for _, said in found + coded for topic in said.topics)))
    names = [topic.name for topic in codebook]
    codes = [
        (review, names.index(topic), LABELS.index(said.label), at if at < len(found) else NONE)
        for at, (review, said) in enumerate(found + coded)
        for topic in said.topics
    ]
    reviews = Reviews(
        ids=range(FIRST_ID, FIRST_ID + len(rows)),
        texts={question: column(question) for question in questions},
        rows=range(2, len(rows) + 2),
        exports=column("export"),
        dates=column("date"),
        ratings=column("rating") and Ratings("rating", column("rating"), *scale, is_nps=scale == (0, 10)),
        columns={name: column(name) for name in rows[0] if name not in ("said", "date", "export", *questions)},
    )
    codes = Codes(*np.array(codes, dtype=int).reshape(-1, 4).T) if codebook else None
    return Contents(reviews, findings, LABELS, codebook, codes, **others)


def visits(count=720):
    """A year with known costs, more waiting from July, noise at one shop, and a broken till only in December."""
    rng, rows = random.Random(0), []
    for number in range(count):
        day, shop = date(2025, 1, 1) + timedelta(number * 364 // (count - 1)), rng.choice(["North", "South", "East"])
        chances = {
            Said("queue", "endless", ("waiting",)): 0.5 if day.month > 6 else 0.1,
            Said("bill", "steep", ("price",)): 0.3,
            Said("till", "broken", ("price",)): 0.4 if day.month == 12 else 0,
            Said("music", "loud", ("noise",)): 0.5 if shop == "East" else 0.1,
            Said("crew", "kind", ("staff",), "positive"): 0.7 if shop == "South" else 0.3,
            Said("soup", "please add", ("menu",), "neutral", request=True): 0.15,
        }
        said = [each for each, chance in chances.items() if rng.random() < chance]
        lost = sum(COSTS.get(topic, 0) for topic in {each.topics[0] for each in said})
        rating = round(min(5, max(1, 4.3 - lost + rng.gauss(0, 0.4))))
        phrases = [f"{s.opinion} {s.aspect}." if s.request else f"The {s.aspect} was {s.opinion}." for s in said]
        text = " ".join([f"Visit {number}.", *phrases])
        rows.append(row(text, *said, *said[:1], date=day, shop=shop, rating=rating))  # said twice, it counts once
    return rows


def has(own, topic, kind="negative"):
    """Whether a row has a label, or a "request", for a topic or for one under it."""
    family = {"visit": {"waiting", "noise"}}.get(topic, {topic})
    kinds = {said.label if not said.request else "request" for said in own["said"] if family & set(said.topics)}
    return kind in kinds
