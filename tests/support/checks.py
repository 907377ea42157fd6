"""Helpers that several test folders share."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from aspect_sentiment.corpora.prediction_columns import saved_columns
from aspect_sentiment.corpora.predictions import read_saved
from aspect_sentiment.corpora.records import Problems
from aspect_sentiment.hub.ownership import RECORD
from aspect_sentiment.reviews.options import ReadingOptions
from aspect_sentiment.reviews.sources import open_source

ROOT = Path(__file__).parents[2]


def assert_same(actual, expected, tolerance=1e-4):
    """Equal JSON values, up to rounding in floats."""
    if isinstance(expected, dict):
        assert actual.keys() == expected.keys()
        for key in expected:
            assert_same(actual[key], expected[key], tolerance)
    elif isinstance(expected, list):
        for one, other in zip(actual, expected, strict=True):
            assert_same(one, other, tolerance)
    else:
        assert actual == (pytest.approx(expected, abs=tolerance) if isinstance(expected, float) else expected)


def without_nulls(value):
    """A table cannot tell a field that is null from one that is absent."""
    if isinstance(value, dict):
        return {key: without_nulls(inner) for key, inner in value.items() if inner is not None}
    return [without_nulls(inner) for inner in value] if isinstance(value, list) else value


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return str(path)


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").split("\n") if line]


def run_python(*arguments, **variables):
    search_path = os.pathsep.join([str(ROOT / "tests"), *filter(None, [os.environ.get("PYTHONPATH")])])
    environment = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": search_path} | variables
    done = subprocess.run([sys.executable, *map(str, arguments)], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-6000:]
    return done.stdout


def launch_two_processes(*arguments):
    """`--cpu` would start one process; `--multi_gpu` starts two, which fall back to gloo on the CPU."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = ["--multi_gpu", "--num_processes", 2, "--main_process_ip", "127.0.0.1", "--main_process_port", port]
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    return run_python("-m", "accelerate.commands.launch", *flags, *arguments, GLOO_SOCKET_IFNAME=loopback)


def saved_results(path, *text_columns):
    """For each review of a file that `predict` wrote: its own cells, and each result's words, label and topic."""
    rows = list(open_source(path, ReadingOptions(text_column=text_columns)).read(True).rows)
    names = saved_columns(list(rows[0][1]), (row for _, row in rows))

    def said(cells, result):
        words = (span and cells[result.column][slice(*span)] for span in (result.aspect, result.opinion))
        return *words, result.label, result.topic

    reviews = read_saved(rows, names, text_columns or ["text"], Problems(path, "row")).reviews
    return [(review.cells, [said(review.cells, result) for result in review.results]) for review in reviews]


def as_said(results):
    """The pipeline's results, as `saved_results` gives them."""
    return [(each["aspect"], each.get("opinion"), each["label"], each.get("topic")) for each in results]


def visible_files():
    """The names in the current folder, but for the record of what was written there."""
    return {path.name for path in Path().iterdir()} - {RECORD}
