"""How far a GPU's results are from the CPU's, on the raw Rest14 test texts with topics.

python benchmarks/devices.py [--model small] [--device cuda]
"""

import argparse
from typing import Any

from speed import TOPICS
from transformers import logging

from aspect_sentiment import AspectSentimentPipeline, load_aspect_dataset
from aspect_sentiment.ready.resolve import load_model

FIELDS = ("aspect", "start", "opinion", "topic", "label")


def findings(results: list[dict[str, Any]]) -> list[list[Any]]:
    return [[result[field] for field in FIELDS] for result in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="small")
    parser.add_argument("--device", default="cuda")
    args = parser.parse_args()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    texts = list(load_aspect_dataset("rest14")["test"]["text"])

    def results(device: str, dtype: str) -> Any:
        return AspectSentimentPipeline(load_model(args.model, dtype=dtype), device=device)(texts, topics=TOPICS)

    expected = results("cpu", "float32")
    for dtype in ("float32", "bfloat16", "float16"):
        pairs = zip(results(args.device, dtype), expected, strict=True)
        same = [pair for pair in pairs if findings(pair[0]) == findings(pair[1])]
        gap = max(abs(one["score"] - other["score"]) for pair in same for one, other in zip(*pair, strict=True))
        print(f"{dtype}: the same findings in {len(same)} of {len(texts)} texts, with scores within {gap:.0e}")


if __name__ == "__main__":
    main()
