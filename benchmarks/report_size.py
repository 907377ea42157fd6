"""The size of a report of 100,000 reviews, and how fast it answers: `python benchmarks/report_size.py SAVED.jsonl`.

The saved output of `predict` is repeated to that length, with a number added to each text. It needs Chromium.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import sync_playwright

ACTIONS = {
    "open a topic": "document.querySelector('button.topic').click()",
    "filter by a group": "go({ g0: 0 })",
    "remove the filter": "go({ g0: null })",
    "search": "go({ q: 'cancel' })",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("saved", type=Path)
    parser.add_argument("--text-column", default="text")
    parser.add_argument("--reviews", type=int, default=100_000)
    args = parser.parse_args()
    rows = list(map(json.loads, args.saved.read_bytes().splitlines()))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        source, report = Path(folder, "many.jsonl"), Path(folder, "report.html")
        with source.open("w", encoding="utf-8") as file:
            for number, row in enumerate(islice(cycle(rows), args.reviews)):
                print(json.dumps(row | {args.text_column: f"{row[args.text_column]} {number}"}), file=file)
        command = ["aspect-sentiment", "report", source, "--output", report, "--text-column", args.text_column]
        subprocess.run(command, check=True)
        page, started = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), time.time()
        page.goto(report.as_uri())
        print(f"{report.stat().st_size / 1e6:.1f} MB, open in {time.time() - started:.1f} s")
        for name, script in ACTIONS.items():
            timed = f"() => {{ const start = performance.now(); {script}; return performance.now() - start; }}"
            print(f"{name}: {page.evaluate(timed):.0f} ms")


if __name__ == "__main__":
    main()
