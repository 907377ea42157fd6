"""The manual's examples run and print what it shows, its other commands parse, and its links lead somewhere."""

import re
import runpy
import shlex

import pytest
from typer.main import get_command

from aspect_sentiment.cli import commands
from support.checks import ROOT
from support.snippets import code_blocks

examples = runpy.run_path(str(ROOT / "benchmarks/manual_examples.py"))
PAGES = examples["PAGES"]
LINKING = [*PAGES, ROOT / "CHANGELOG.md", *ROOT.glob("model_cards/*.md"), *ROOT.glob("src/*/corpora/*/README.md")]

# What other weights may change, and what stands for it.
VARYING = {
    r"(?<=': )[^,}]+|[\[\]{}]|,$": "",  # a result's values, and what marks its place in a list
    r"(\s+(\d+% \(\d+-\d+\)|needs \d+ more))+": " FIGURES",
    r"\d+(\.\d+)?": "0",
    r"\b(positive|negative|neutral)\b": "LABEL",
    r"(?<=because of:).*": "",
    r"^Training made the model WORSE.*|the starting model, unchanged, ": "",
}


def shape(output):
    for pattern, stand_in in VARYING.items():
        output = re.sub(pattern, stand_in, output, flags=re.MULTILINE)
    return list(dict.fromkeys(" ".join(line.split()) for line in output.splitlines() if line.strip()))


def test_a_shape_ignores_figures_but_not_words_or_fields():
    shown = "  food  75% (57-87)  56% (50-61)\n[{'label': 'positive', 'score': 0.98}]\n"
    assert shape(shown) == shape("  food   needs 20 more  6% (5-11)\n[{'label': None, 'score': None}]\n")
    for old, new in (("food", "meals"), ("'score'", "'weight'"), (", 'score': 0.98", ""), ("% (", "% +- (")):
        assert shape(shown) != shape(shown.replace(old, new))


def test_the_examples_print_what_the_manual_shows(tmp_path):
    ran = list(examples["run_examples"](tmp_path))
    steps = {example.line.split()[2] for example in ran if example.page.name == "guide.md"}
    assert {"analyse", "sample", "teach", "report"} <= steps
    for page, line, shown, printed in ran:
        assert shape(shown) == shape(printed), f"{page.name}: {line}. If the change is meant, run benchmarks/manual.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_other_commands_have_the_flags_that_are_shown(page):
    lines = "".join(code_blocks(page, "sh")).splitlines()
    lines += re.findall(r"`(aspect-sentiment [a-z][^`]*)`", page.read_text(encoding="utf-8"))
    group = get_command(commands.app)
    for line in filter(lambda line: line.startswith("aspect-sentiment "), lines):
        _, name, *arguments = shlex.split(line, comments=True)
        command = group.commands[name]
        flags = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
        assert name == "train" or {word for word in arguments if word.startswith("--")} <= flags, line


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_a_file_and_a_heading():
    broken = []
    for page in LINKING:
        for path, anchor in re.findall(r"\]\(([^:)#]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken
