"""The code in a Markdown page, so that tests can run what users read."""

import re


def code_blocks(path, language, after=""):
    text = path.read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text[text.index(after) :], re.DOTALL)


def printed_by(snippet):
    """A snippet shows its output in comments on lines of their own."""
    return re.findall(r"^# (.*)", snippet, re.MULTILINE)
