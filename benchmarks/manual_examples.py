"""The examples of the manual, which are its lines with a `$` or `>>>` prompt, and running them as a reader would.

They run in this process, so that torch is imported once. `manual.py` writes their output into the pages, and a test
compares it with what the pages show.
"""

import csv
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from pprint import pprint
from typing import Any, NamedTuple
from unittest.mock import patch

import openpyxl
from transformers.utils.logging import disable_progress_bar

from aspect_sentiment.cli import commands

ROOT = Path(__file__).resolve().parent.parent
GUIDE = ROOT / "docs" / "guide.md"
# The guide comes first, because the other pages use the files that it makes.
PAGES = [GUIDE, ROOT / "README.md", *(page for page in sorted(ROOT.glob("docs/*.md")) if page != GUIDE)]
EXAMPLE = re.compile(r"^(?P<line>(?:\$|>>>) .*)\n(?P<shown>(?:(?!\$ |>>> |```).*\n)*)", re.MULTILINE)
ELLIPSIS = "...\n"
WIDTH = 120


class Example(NamedTuple):
    page: Path
    line: str
    shown: str
    printed: str


def check_the_sample(path: str) -> None:
    """Do what the guide asks of a person, with the codes in docs/codes.csv."""
    with open("docs/codes.csv", encoding="utf-8", newline="") as file:
        codes = {int(row["id"]) - 1: re.findall(r"(\w[\w ]*) \((\w+)\)", row["codes"]) for row in csv.DictReader(file)}
    book = openpyxl.load_workbook(path)
    for review, _, checked, *cells, _ in book["Check"].iter_rows(min_row=2):
        words = [word for code in codes[review.value] for word in code]
        checked.value = "yes"
        for cell, word in zip(cells, words + [None] * (len(cells) - len(words)), strict=True):
            cell.value = word
    book.save(path)


def run_command(command: str) -> None:
    words = shlex.split(command, comments=True)
    if words[0] != "aspect-sentiment":
        finished = subprocess.run(command, shell=True, check=True, capture_output=True, encoding="utf-8-sig")
        print(finished.stdout, end="")
        return
    with patch.object(sys, "argv", words):
        try:
            commands.main()
        except SystemExit as stop:
            if stop.code:
                raise RuntimeError(f"{command} failed: {stop.code}") from stop
    if words[1] == "sample":
        check_the_sample(words[words.index("--output") + 1])


def run_python(statement: str, names: dict[str, Any]) -> None:
    def display(value: object) -> None:
        if value is not None:
            pprint(value, width=WIDTH, sort_dicts=False)

    with patch.object(sys, "displayhook", display):
        exec(compile(statement, "<example>", "single"), names)


def output_of(line: str, names: dict[str, Any]) -> list[str]:
    """The lines that a terminal would show. Of Python's, the messages on standard error are left out."""
    prompt, _, code = line.partition(" ")
    printed = io.StringIO()
    with redirect_stdout(printed), redirect_stderr(printed if prompt == "$" else io.StringIO()):
        if prompt == "$":
            run_command(code)
        else:
            run_python(code, names)
    return [f"{each.rstrip()}\n" for each in printed.getvalue().splitlines()]


def abridged_like(shown: str, lines: list[str]) -> list[str]:
    """An output that is shown after `...` starts at the last line that begins with the same word."""
    if not shown.startswith(ELLIPSIS):
        return lines
    word = shown.split()[1]
    start = max((number for number, line in enumerate(lines) if line.startswith(f"{word} ")), default=0)
    return [ELLIPSIS, *lines[start:]]


def run_examples(folder: Path) -> Iterator[Example]:
    """Run them all in an empty folder. Each page has Python names of its own."""
    shutil.copytree(ROOT / "docs", folder / "docs")
    disable_progress_bar()  # the command does that before it imports transformers, which here is too late
    for page in PAGES:
        names: dict[str, Any] = {}
        for line, shown in EXAMPLE.findall(page.read_text(encoding="utf-8")):
            with chdir(folder), patch.dict(os.environ, COLUMNS=str(WIDTH)):
                lines = output_of(line, names)
            yield Example(page, line, shown, "".join(abridged_like(shown, lines)))
