"""What int8 costs a model in accuracy and in topic F1. A ready model takes it by default if neither is above 0.3.

    python benchmarks/int8_loss.py FOLDER --sets NAME... [--model small] [--corpora rest14 lap14 mams]

FOLDER is as for coded_sets.py. The ready models that pass are listed in `ready.resolve.INT8_BY_DEFAULT`.
"""

import argparse
from pathlib import Path
from statistics import mean
from typing import Any

from coded_sets import agreement

from aspect_sentiment import load_aspect_dataset
from aspect_sentiment.analysis.loading import load_pipeline
from aspect_sentiment.corpora.records import labelled

MOST_LOSS = 0.3


def labels_of(results: list[list[dict[str, Any]]]) -> list[str]:
    return [result["label"] for text in results for result in text]


def count_differences(one: list[str], other: list[str]) -> int:
    return sum(a != b for a, b in zip(one, other, strict=True))


def show(what: str, exact: float, fast: float) -> None:
    verdict = "passes" if exact - fast <= MOST_LOSS else "FAILS"
    print(f"{what}: {exact:.2f} in float32, {fast:.2f} in int8, a change of {fast - exact:+.2f}: {verdict}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", required=True)
    parser.add_argument("--corpora", nargs="+", default=["rest14", "lap14", "mams"])
    parser.add_argument("--model", default="small")
    args = parser.parse_args()
    pipes = exact, fast = [load_pipeline(args.model, fast=choice) for choice in (False, True)]

    tests = [record for name in args.corpora for record in load_aspect_dataset(name)["test"]]
    records = [{"text": record["text"], "aspects": labelled(record)} for record in tests if labelled(record)]
    gold, given = labels_of([record["aspects"] for record in records]), [labels_of(pipe(records)) for pipe in pipes]
    print(f"int8 changes {count_differences(*given)} of {len(gold):,} labels")
    show("Accuracy", *(100 - 100 * count_differences(labels, gold) / len(gold) for labels in given))
    alone = labels_of(fast(records[:500], batch_size=1))
    print(f"Judged alone, {count_differences(alone, given[1][: len(alone)])} of {len(alone):,} labels change")
    if exact.model.config.topics:
        scores = ([score for name in args.sets for score in agreement(args.folder, name, pipe)] for pipe in pipes)
        show("Topic F1, by names and described", *map(mean, scores))


if __name__ == "__main__":
    main()
