"""What a large stored analysis costs. Run it on an idle Linux machine.

python benchmarks/stored_analysis.py REVIEWS.csv [--reviews 100000] [--model small]

Its first reviews are analysed once, and with their findings repeated, each with a number added to its text. It
needs a column of texts that is found without a flag, and at least as many rows as `--added`. `--reviews` has
to be well over 10,000.
"""

import argparse
import csv
import statistics
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from timing import run

from aspect_sentiment.reviews.records import Text
from aspect_sentiment.reviews.table import read_reviews
from aspect_sentiment.store.codebook import TOPIC_IDS, read_assignments
from aspect_sentiment.store.database import Database
from aspect_sentiment.store.findings import (
    FINE_REVIEWS,
    Finding,
    current_model,
    judgement_of,
    read_findings,
    vectors_of,
    write_findings,
)
from aspect_sentiment.store.reviews import read_stored, write_review

TOPICS = [
    "legroom", "seat width", "recline", "cushions", "headrest", "armrests", "storage", "screens", "power sockets",
    "food", "drinks", "staff", "cleanliness", "toilets", "noise", "temperature", "boarding", "delays", "price", "sleep",
]  # fmt: skip
# Runs in a process of its own, which times the call alone.
TIMED_CALL = """
import sys, time
from aspect_sentiment import Analysis
store, call = sys.argv[1:]
analysis = Analysis.open(store)
started = time.perf_counter()
eval(call)
print(time.perf_counter() - started)
"""


def command(what: str, *arguments: object) -> None:
    print(f"{what}: {run('aspect-sentiment', *arguments)}", flush=True)


def call(what: str, store: Path, code: str) -> None:
    print(f"{what}: {float(run(sys.executable, '-c', TIMED_CALL, store, code).output.split()[-1]):.2f} s", flush=True)


def repeat(store: Path, total: int) -> None:
    """Copy the stored reviews, through the store's own writers, until there are `total`."""
    database = Database(store)
    with database.writing():
        model, stored = current_model(database), list(read_stored(database))
        found = read_findings(database, model)
        findings = {number: [] for number, _, _ in stored}
        for row, vector in zip(found, vectors_of(database, model, found), strict=True):
            judgement = judgement_of(row, model.labels, vector)
            as_long_as_real = [probability or 0.0123 for probability in judgement.probabilities]
            finding = Finding(int(row["text"]), None, judgement._replace(probabilities=as_long_as_real))
            findings[row["review"]].append(finding)
        for number, (original, export, review) in zip(range(len(stored), total), cycle(stored), strict=False):
            texts = tuple(Text(t.column, t.question, f"{t.text} {number}", f"{t.text} {number}") for t in review.texts)
            write_review(database, number, export, replace(review, texts=texts))
            write_findings(database, model, number, findings[original])
    database.close()


def changed_by_rounding(store: Path, originals: int) -> float:
    """The share of findings whose topics differ between the first reviews and a copy of them in 8 bits."""
    database, copy = Database(store), -(-FINE_REVIEWS // originals) * originals
    with database.reading():
        topics, model = defaultdict(list), current_model(database)
        for pair in read_assignments(database).tolist():
            topics[pair // TOPIC_IDS].append(pair % TOPIC_IDS)
        exact, rounded = (
            [topics[finding] for finding in read_findings(database, model, where)["id"].tolist()]
            for where in (f"review < {originals}", f"review BETWEEN {copy} AND {copy + originals - 1}")
        )
    database.close()
    return statistics.mean(one != other for one, other in zip(exact, rounded, strict=True))


def write_reviews(source: Path, count: int, path: Path, ending: str = "") -> None:
    table = read_reviews(source)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, table.columns)
        writer.writeheader()
        for review in islice(table, count):
            writer.writerow(review.cells | {text.column: text.text + ending for text in review.texts})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--reviews", type=int, default=100_000)
    parser.add_argument("--first", type=int, default=1000, help="how many of the file's reviews are repeated")
    parser.add_argument("--keep", type=Path, help="keep the store here, as for workbench.py")
    parser.add_argument("--added", type=int, default=1000)
    parser.add_argument("--model", default="small", help="a ready model")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        first, report, new = (Path(folder, name) for name in ("first.csv", "report.html", "new.csv"))
        store = args.keep or Path(folder, "large.db")
        write_reviews(args.source, args.first, first)
        run("aspect-sentiment", "analyse", first, "--model", args.model, "--store", store)
        repeat(store, args.reviews)
        call(f"{len(TOPICS)} new topics for {args.reviews:,}", store, f"analysis.set_topics({TOPICS})")
        print(f"the file: {store.stat().st_size / 1e6:,.0f} MB")
        print(f"topics changed by 8 bits: {changed_by_rounding(store, len(read_reviews(first))):.2%}")
        call("opening", store, "len(Analysis.open(store))")
        command("report", "report", store, "--output", report)

        write_reviews(args.source, args.added, new, " Again.")
        flags = ["--model", args.model, *(flag for topic in TOPICS for flag in ("--topic", topic))]
        command(f"adding {args.added:,} to none", "analyse", new, "--store", Path(folder, "empty.db"), *flags)
        command(f"adding {args.added:,} to {args.reviews:,}", "analyse", new, "--store", store, *flags)


if __name__ == "__main__":
    main()
