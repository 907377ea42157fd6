"""A workbench in a thread of the test's process, and the steps that its tests share."""

import csv
import threading

from playwright.sync_api import expect

from aspect_sentiment import Analysis
from aspect_sentiment.workbench.running import Workbench

from .tiny import opinion_reviews

PATIENCE = 60  # seconds, after which a test that hangs fails
TOPICS = ["pasta", "service", "staff", "screen"]
VISITS = 143


def write_visits(path, first=0, count=VISITS, encoding="utf-8"):
    texts = [row["text"] for row in opinion_reviews()]
    with path.open("w", newline="", encoding=encoding) as file:
        writer = csv.writer(file)
        writer.writerow(["id", "Café", "Date", "Stars", "Review"])
        for number in range(first, first + count):
            day = f"2024-{1 + number % 12:02}-{1 + number % 28:02}"
            writer.writerow([number, ("North", "South")[number % 2], day, 1 + number % 5, texts[number % len(texts)]])
    return path


class Bench:
    def __init__(self, folder, model):
        self.folder, self.model = folder, model
        self.start()

    def start(self):
        self.workbench = Workbench(self.folder, self.model)
        self.address = self.workbench.address
        self._thread = threading.Thread(target=self.workbench.run, daemon=True)
        self._thread.start()

    def stop(self):
        self.workbench.stop()
        self._thread.join(PATIENCE)

    def restart(self):
        self.stop()
        self.start()

    def open(self, page, view, name="visits.db"):
        page.goto(f"{self.address}#/{name}/{view}")
        expect(page.get_by_role("heading").or_(page.locator("iframe")).first).to_be_visible()

    def analysis(self, name="visits.db"):
        """As another program would open it."""
        return Analysis.open(self.folder / name)

    def codes(self):
        with self.analysis() as analysis:
            frame = analysis.codes()
        return set(zip(frame["review"], frame["topic"], frame["label"], strict=True))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def choose_file(page, button, path):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(path)


def said(page, words):
    expect(page.locator("#said")).to_contain_text(words)


def undo(page, words):
    press(page, "Undo")
    said(page, f"Undone: {words}")


def downloaded(page, button, path):
    with page.expect_download() as download:
        press(page, button)
    assert download.value.suggested_filename == path.name
    download.value.save_as(path)
    return path
