"""The size of a report's page, and how fast it answers: `python benchmarks/report_size.py report.html`.

The page needs groups, dates and topics. It is opened in Chromium.
"""

import argparse
import shutil
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

ACTIONS = {
    "open a topic": "document.querySelector('button.topic').click()",
    "filter by a group": "go({ [groupKey(0)]: data.columns[0].values[0] })",
    "remove the filter": "go({ [groupKey(0)]: null })",
    "filter by date": "go({ from: isoDate(data.days.find(Boolean) - 365) })",
    "search": "go({ q: 'cancel', from: null, topic: null })",
    "search for a common word": "go({ q: 'seat' })",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("page", type=Path)
    report = parser.parse_args().page.resolve()
    with sync_playwright() as playwright:
        page, started = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), time.time()
        page.goto(report.as_uri())
        print(f"{report.stat().st_size / 1e6:.1f} MB, open in {time.time() - started:.1f} s")
        for name, script in ACTIONS.items():
            timed = f"() => {{ const start = performance.now(); {script}; return performance.now() - start; }}"
            print(f"{name}: {page.evaluate(timed):.0f} ms")


if __name__ == "__main__":
    main()
