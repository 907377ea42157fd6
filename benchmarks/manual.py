"""Rewrite the outputs and the pictures of the manual, as after new weights: `python benchmarks/manual.py`.

The pictures need `chromium` on PATH. Read the changes, as the sentences around an output may speak of it.
"""

import shutil
import tempfile
import threading
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from manual_examples import EXAMPLE, ROOT, Example, run_examples
from playwright.sync_api import Browser, Page, sync_playwright

from aspect_sentiment.workbench.running import Workbench

REPORT_VIEW = "topic=waiting+time&kind=complaints"


def rewrite(page: Path, examples: Sequence[Example]) -> None:
    fresh = (f"{example.line}\n{example.printed}" for example in examples)
    page.write_text(EXAMPLE.sub(lambda _: next(fresh), page.read_text(encoding="utf-8")), encoding="utf-8")


def draw_report(browser: Browser, folder: Path) -> None:
    page = browser.new_page(viewport={"width": 1240, "height": 1370})
    page.goto(f"{(folder / 'report.html').as_uri()}#{REPORT_VIEW}")
    page.get_by_text("In their words").wait_for()
    page.evaluate("scrollTo(0, 0)")
    page.screenshot(path=ROOT / "docs" / "report.png")


def skip_to_a_mixed_review(page: Page) -> None:
    while True:
        review = page.get_by_label(page.locator(".editor").get_attribute("aria-label"), exact=True)
        if review.get_by_label(": positive").count() > 1 and review.get_by_label(": negative").count():
            return
        page.keyboard.press("s")
        review.wait_for(state="detached")


def draw_workbench(browser: Browser, folder: Path) -> None:
    bench = Workbench(folder)
    server = threading.Thread(target=bench.run)
    server.start()
    try:
        page = browser.new_page(viewport={"width": 1100, "height": 520})
        page.goto(f"{bench.address}#/reviews.db/check")
        skip_to_a_mixed_review(page)
        page.screenshot(path=ROOT / "docs" / "workbench.png", full_page=True)
    finally:
        bench.stop()
        server.join()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for page, examples in groupby(list(run_examples(folder)), lambda example: example.page):
            rewrite(page, list(examples))
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
            draw_report(browser, folder)
            draw_workbench(browser, folder)


if __name__ == "__main__":
    main()
