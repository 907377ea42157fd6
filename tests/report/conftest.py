import random
from datetime import date, timedelta

import pytest

COSTS = {"waiting": 2.0, "price": 0.5, "noise": 0.0}
WORDS = {
    "waiting": ("queue", "endless"),
    "price": ("bill", "steep"),
    "noise": ("music", "loud"),
    "rare": ("door", "stuck"),
}


@pytest.fixture(scope="module")
def reviews():
    """Saved predictions with known costs, a rise in waiting from July, and noise at one shop."""
    rng, rows = random.Random(0), []
    for number in range(600):
        day, shop = date(2025, 1, 1) + timedelta(number * 364 // 599), rng.choice(["North", "South", "East"])
        chances = {"waiting": 0.5 if day.month > 6 else 0.1, "price": 0.3, "noise": 0.5 if shop == "East" else 0.1}
        topics = [topic for topic, chance in (chances | {"rare": 0.01}).items() if rng.random() < chance]
        text, predictions = f"Visit {number}.", []
        for topic in topics + topics[:1]:  # a review that says it twice counts once
            (aspect, opinion), start = WORDS[topic], len(text) + 1
            text += f" {aspect} {opinion}."
            spans = {"start": start, "end": start + len(aspect), "opinion_start": start + len(aspect) + 1}
            words = {"aspect": aspect, "opinion": opinion, "opinion_end": len(text) - 1, "topic": topic}
            predictions.append(words | spans | {"label": "negative", "score": 0.9, "topic_score": 0.9})
        rating = round(min(5, max(1, 4.3 - sum(COSTS.get(topic, 3) for topic in topics) + rng.gauss(0, 0.4))))
        rows.append({"text": text, "date": day.isoformat(), "shop": shop, "rating": rating, "predictions": predictions})
    return rows
