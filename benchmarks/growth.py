"""How time and peak memory grow with the texts, their length and their aspects. Run it on an idle Linux machine.

python benchmarks/growth.py [--model small] [--stream 100000] [--limits]
"""

import argparse
import random
import resource
import time
from collections import deque
from collections.abc import Iterator
from typing import Any

from aspect_sentiment import AspectSentimentPipeline
from aspect_sentiment.processing.text_requests import MAX_ASPECTS, MAX_CHARACTERS
from aspect_sentiment.ready.resolve import load_model

THINGS = ("soup", "staff", "room", "screen", "price", "music", "bread", "delivery")
OPINIONS = ("great", "slow", "fine", "awful", "lovely", "dull")


def reviews(count: int) -> Iterator[str]:
    """Made-up reviews. Each is different, because a repeated text costs nothing."""
    rng = random.Random(0)
    return (f"On visit {number} the {rng.choice(THINGS)} was {rng.choice(OPINIONS)}." for number in range(count))


def with_aspects(sentences: int, aspects: int) -> dict[str, Any]:
    text = " ".join(reviews(sentences))[:MAX_CHARACTERS]
    starts = [index + 5 for index in range(len(text) - 9) if text.startswith(" the ", index)]
    return {"text": text, "aspects": [{"start": s, "end": s + 4} for s in starts[:: len(starts) // aspects][:aspects]]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="small")
    parser.add_argument("--stream", type=int, default=2000, help="the number of reviews to stream")
    parser.add_argument("--limits", action="store_true", help="also read one text at the stated limits")
    args = parser.parse_args()
    pipe = AspectSentimentPipeline(load_model(args.model))
    pipe(list(reviews(20)))

    cases: dict[str, Any] = {f"{n:,} streamed texts": reviews(n) for n in (args.stream // 10, args.stream)}
    cases |= {f"one text of {n:,} sentences": " ".join(reviews(n)) for n in (100, 1000)}
    cases |= {f"{n:,} aspects in 1,000 sentences": with_aspects(1000, n) for n in (100, 1000)}
    if args.limits:
        cases[f"{MAX_ASPECTS:,} aspects in {MAX_CHARACTERS:,} characters"] = with_aspects(40_000, MAX_ASPECTS)
    for name, inputs in cases.items():
        started = time.perf_counter()
        deque(pipe(inputs), maxlen=0)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{name}: {time.perf_counter() - started:.2f} s, peak so far {peak:,.0f} MB", flush=True)


if __name__ == "__main__":
    main()
