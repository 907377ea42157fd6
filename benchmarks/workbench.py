"""How long the workbench's answers take with a large analysis. Run it on an idle machine.

python benchmarks/workbench.py REVIEWS.csv [--reviews 100000] [--model small] [--store large.db]

The store is built as in `stored_analysis.py`. With `--store` it is kept, and used again by the next run. Requests go
over loopback, as the page sends them. Every change is undone afterwards.
"""

import argparse
import statistics
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import httpx
from stored_analysis import TOPICS, repeat

from aspect_sentiment import Analysis, analyse
from aspect_sentiment.workbench.running import Workbench

CHECKS = 50


def build(source: Path, model: str, reviews: int, store: Path) -> None:
    analyse(source, TOPICS[:1], model, store).close()
    repeat(store, reviews)
    with Analysis.open(store) as analysis:
        analysis.set_topics(TOPICS)


def show(what: str, action: Callable[[], object], times: int = 1) -> None:
    seconds, used = [], time.process_time()
    for _ in range(times):
        started = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - started)
    cpu = (time.process_time() - used) / times
    print(f"{what}: {statistics.median(seconds):.3f} s, at most {max(seconds):.3f} s, {cpu:.3f} CPU s", flush=True)


class Page:
    """Sends what the page does for one action."""

    def __init__(self, address: str) -> None:
        self.client = httpx.Client(base_url=address, timeout=600)

    def get(self, path: str) -> dict:
        return self.client.get(path).raise_for_status().json()

    def post(self, path: str, **body: object) -> None:
        self.client.post(path, json=body).raise_for_status()
        self.status = self.get("status")

    def count(self) -> None:
        self.book = self.get("codebook")

    def edit(self, action: str, **fields: object) -> None:
        first = next(entry for entry in self.book["entries"] if not entry["is_parent"])
        self.post(f"codebook/{action}", seen=self.book["version"], topic=first["id"], called=first["name"], **fields)
        self.count()

    def undo(self) -> None:
        self.post("history/undo", step=self.status["undo"]["id"])

    def draw(self, random: bool) -> None:
        self.shown = self.get(f"next?random={random}")

    def accept(self, random: bool) -> None:
        """The last request is for the accuracy, which the page asks for at the same time as the review."""
        self.post(f"reviews/{self.shown['review']}", seen=self.shown["version"], codes=self.shown["codes"])
        self.draw(random)
        self.get("accuracy")


def measure(page: Page) -> None:
    show("opening the codebook", page.count)
    edits = {
        "rename": {"name": "Room for legs"},
        "move": {"parent": "Seat"},
        "add": {"name": "luggage"},
        "describe": {"description": "space for knees and feet", "examples": []},
        "merge": {"into": page.book["entries"][1]["id"]},
        "split": {"lines": "knees\nfeet"},
        "delete": {},
    }
    for action, fields in edits.items():
        show(f"{action}, with the new counts", partial(page.edit, action, **fields))
        show(f"undoing {action}, with the counts", lambda: (page.undo(), page.count()))
    for kind, random in (("random", True), ("instructive", False)):
        page.draw(random)
        show(f"saving a check, with the next {kind} review and the accuracy", partial(page.accept, random), CHECKS)
    show("learning, and making the report", partial(page.post, "report"))
    for _ in range(2 * CHECKS):
        page.undo()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--reviews", type=int, default=100_000)
    parser.add_argument("--model", default="small")
    parser.add_argument("--store", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store = args.store or Path(folder, "large.db")
        if not store.exists():
            build(args.source, args.model, args.reviews, store)
        bench = Workbench(store.parent)
        server = threading.Thread(target=bench.run)
        server.start()
        try:
            measure(Page(f"{bench.address}api/analyses/{store.name}/"))
        finally:
            bench.stop()
            server.join()


if __name__ == "__main__":
    main()
