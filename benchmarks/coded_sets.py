"""How far a model's topics agree with people's coding, with no teaching, and how well it tells complaints.

    python benchmarks/coded_sets.py FOLDER --sets NAME... [--complaints] [--model MODEL]

FOLDER is as for teaching.py, whose last 600 texts are scored here too. Its complaints.jsonl has `text` and `complains`.
"""

import argparse
import csv
import json
from pathlib import Path
from statistics import mean
from typing import Any

from teaching import POOL, Quiet
from transformers import pipeline

from aspect_sentiment import analyse
from aspect_sentiment.ready.resolve import load_model


def read_rows(path: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, path.read_bytes().splitlines()))


def agreement(folder: Path, name: str, pipe: Any) -> list[float]:
    """Micro-F1 by the topics' names, and with their descriptions. Only the labels that the set uses are compared."""
    rows = read_rows(folder / f"{name}.jsonl")[POOL:]
    theirs = {(review, *code) for review, row in enumerate(rows) for code in row["codes"]}
    labels = {label for *_, label in theirs}
    with (folder / f"{name}.codebook.csv").open(encoding="utf-8", newline="") as file:
        described = {row["topic"]: row["description"] for row in csv.DictReader(file)}
    analysis, scores = analyse([row["text"] for row in rows], list(described), pipe, listener=Quiet()), []
    for topics in (list(described), described):
        analysis.set_topics(topics)
        codes = analysis.codes().itertuples()
        ours = {(code.review, code.topic, None if labels == {None} else code.label) for code in codes}
        ours = {code for code in ours if code[2] in labels}
        scores.append(200 * len(ours & theirs) / (len(ours) + len(theirs)))
    return scores


def complaints(folder: Path, pipe: Any) -> list[float]:
    """The share of complaints with a negative result, and of other posts with none."""
    rows = read_rows(folder / "complaints.jsonl")
    right: dict[bool, list[bool]] = {True: [], False: []}
    for row, results in zip(rows, pipe([row["text"] for row in rows], opinions=True), strict=True):
        right[row["complains"]].append(any(result["label"] == "negative" for result in results) == row["complains"])
    return [100 * mean(hits) for hits in right.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", required=True)
    parser.add_argument("--complaints", action="store_true")
    parser.add_argument("--model", default="small")
    parser.add_argument("--dtype", default="float32")
    args = parser.parse_args()
    pipe = pipeline("aspect-sentiment", model=load_model(args.model, dtype=args.dtype))
    scores = {name: agreement(args.folder, name, pipe) for name in args.sets}
    scores["mean"] = [mean(column) for column in zip(*scores.values(), strict=True)]
    for name, (by_names, described) in scores.items():
        print(f"{name}: {by_names:.1f} by names, {described:.1f} described")
    if args.complaints:
        print("complaints: {:.1f} caught, {:.1f} left alone".format(*complaints(args.folder, pipe)))


if __name__ == "__main__":
    main()
