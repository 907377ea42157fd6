"""The learning curve of teaching, and how often the intervals of `accuracy` hold the truth, on sets that people coded.

    python benchmarks/teaching.py FOLDER --sets NAME... [--model MODEL] [--keep FOLDER] [--output FILE] [--tune]

FOLDER has NAME.codebook.csv with `topic` and `description`, and NAME.jsonl with `text` and `codes`, as pairs of a
topic and a label or null. The curve teaches from the first 400 texts, in as many separate runs as fit in them, up to
four, and scores the rest. The simulation checks random texts, and takes the truth from the others.
"""

import argparse
import csv
import json
import shutil
import sqlite3
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

import numpy as np

from aspect_sentiment.analysis.analysis import Analysis, analyse
from aspect_sentiment.analysis.listener import Listener

POOL = 400
SIZES = (0, 25, 50, 100, 200, 400)
SAMPLES = (50, 100, 200)
Codes = set[tuple[int, str, str | None]]


class Quiet(Listener):
    def say(self, message: str) -> None:
        pass


class CodedSet:
    def __init__(self, folder: Path, name: str, model: str, keep: Path) -> None:
        rows = [json.loads(line) for line in (folder / f"{name}.jsonl").read_bytes().splitlines()]
        self.truth: Codes = {(review, *code) for review, row in enumerate(rows) for code in row["codes"]}
        self.labels, self.size, self.store = {label for *_, label in self.truth}, len(rows), keep / f"{name}.db"
        if not self.store.exists():
            with (folder / f"{name}.codebook.csv").open(encoding="utf-8", newline="") as file:
                topics = {row["topic"]: row["description"] for row in csv.DictReader(file)}
            analyse([row["text"] for row in rows], topics, model, self.store, listener=Quiet()).close()

    @contextmanager
    def taught(self, reviews: Sequence[int], random: bool = False) -> Iterator[Analysis]:
        with (
            tempfile.TemporaryDirectory() as scratch,
            Analysis.open(shutil.copy(self.store, scratch), listener=Quiet()) as analysis,
        ):
            analysis.database.execute("PRAGMA synchronous = OFF")
            if len(reviews):
                analysis.teach(self.rows(reviews), random=random)
            yield analysis

    def rows(self, reviews: Sequence[int]) -> list[dict[str, object]]:
        wanted = set(map(int, reviews))
        codes = [(review, None, None) for review in wanted] + [code for code in self.truth if code[0] in wanted]
        return [dict(zip(("review", "topic", "label"), code, strict=True)) for code in codes]

    def ours(self, analysis: Analysis) -> Codes:
        rows: sqlite3.Cursor = analysis.database.execute("SELECT review, topic, label FROM codes")
        return {(review, topic, None if self.labels == {None} else label) for review, topic, label in rows}

    def f1(self, analysis: Analysis) -> float:
        """On the texts that teach nothing, and with only the labels that the set uses."""
        ours = {code for code in self.ours(analysis) if code[2] in self.labels}
        return 100 * figures(*({code for code in side if code[0] >= POOL} for side in (ours, self.truth)))["f1"]


def figures(ours: Codes, right: Codes) -> dict[str, float]:
    hits = len(ours & right)
    sizes = {"precision": len(ours), "recall": len(right), "f1": (len(ours) + len(right)) / 2}
    return {name: hits / max(size, 1) for name, size in sizes.items()}


def curve(data: CodedSet) -> dict[int, list[float]]:
    scores = defaultdict(list)
    for size in SIZES:
        for run in range(min(POOL // size, 4) if size else 1):
            with data.taught(range(run * size, (run + 1) * size)) as analysis:
                scores[size].append(round(data.f1(analysis), 2))
    return scores


def simulate(data: CodedSet, size: int, seed: int) -> Iterator[tuple[str, object, float]]:
    """Each interval that one sample gives, after its kind and before the truth."""
    checked = np.random.default_rng([size, seed]).choice(data.size, size, replace=False).tolist()
    with data.taught(checked, random=True) as analysis:
        measured, names = analysis.measure(shares=True), dict(analysis.database.execute("SELECT id, name FROM topics"))
        ours, right = ({code for code in side if code[0] not in checked} for side in (data.ours(analysis), data.truth))
    for name, truth in figures(ours, right).items():
        yield f"overall {name}", getattr(measured.overall, name), truth
    for topic, measurement in measured.topics.items():
        own, theirs, all_theirs = ({c for c in side if c[1] == names[topic]} for side in (ours, right, data.truth))
        for name, truth in figures(own, theirs).items():
            yield f"topic {name}", getattr(measurement, name), truth
        yield "share", measurement.share, len({review for review, *_ in all_theirs}) / data.size
        yield "complaint share", measurement.complaint_share, sum(c[2] == "negative" for c in all_theirs) / data.size


def coverage(sets: Sequence[CodedSet], size: int, runs: int) -> dict[str, dict[str, float]]:
    trials = defaultdict(list)
    for kind, estimate, truth in (each for data in sets for seed in range(runs) for each in simulate(data, size, seed)):
        if estimate:
            value, low, high = estimate
            trials[kind].append((low - 1e-9 <= truth <= high + 1e-9, high - low, value - truth))
    return {
        kind: dict(zip(("covered", "width", "bias"), (100 * np.mean(own, axis=0)).round(1).tolist(), strict=True))
        | {"intervals": len(own)}
        for kind, own in trials.items()
    }


def tuned(data: CodedSet) -> dict[str, float]:
    with data.taught(range(POOL), random=True) as analysis, tempfile.TemporaryDirectory() as folder:
        before, start = data.f1(analysis), time.process_time()
        outcome = analysis.tune(folder)
        seconds = round(time.process_time() - start)
        return {"taught": before, "tuned": data.f1(analysis), "cpu_seconds": seconds, "check": outcome._asdict()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", required=True)
    parser.add_argument("--model", default="small")
    parser.add_argument("--keep", type=Path, help="a folder for the analysed sets, which a later run then reuses")
    parser.add_argument("--runs", type=int, default=25, help="simulated samples of each size from each set")
    parser.add_argument("--tune", action="store_true", help="measure only tuning the encoder on 400 texts")
    parser.add_argument("--output", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sets = {name: CodedSet(args.folder, name, args.model, args.keep or Path(scratch)) for name in args.sets}
        if args.tune:
            results = {"tuning": {name: tuned(data) for name, data in sets.items()}}
        else:
            curves = {name: curve(data) for name, data in sets.items()}
            means = {size: round(mean(mean(own[size]) for own in curves.values()), 2) for size in SIZES}
            results = {"f1": curves, "mean_f1": means}
            results["coverage"] = {size: coverage(list(sets.values()), size, args.runs) for size in SAMPLES}
    for part, rows in results.items():
        print(part, *(f"  {name}: {json.dumps(row)}" for name, row in rows.items()), sep="\n")
    if args.output:
        args.output.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
