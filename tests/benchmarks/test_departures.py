import runpy
from pathlib import Path

import pytest

from support.checks import write_jsonl
from support.tiny import reviews

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


@pytest.fixture
def departures(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return runpy.run_path(str(BENCHMARKS / "departures.py"))


def test_a_patched_variant_changes_its_own_run_and_no_later_one(departures, backbone, tmp_path):
    flags = ["--encoder", backbone("bert"), "--train_file", write_jsonl(tmp_path / "a.jsonl", reviews())]
    flags += ["--architecture", "rilgnet", "--guidance", "false", "--max_steps", "2"]
    first, *patched, last = (
        departures["train"](variant, flags)["train_loss"] for variant in ("ours", "aspect-alone", "wide-lstm", "ours")
    )
    assert first == last and len({first, *patched}) == 3


def test_a_new_seed_runs_our_model_first_and_a_saved_run_is_not_repeated(departures, tmp_path, monkeypatch):
    saved = Path(write_jsonl(tmp_path / "a.jsonl", [{"variant": "ours", "seed": 1}]))
    monkeypatch.setitem(departures["runs_to_do"].__globals__, "DEPARTURES", saved)
    assert departures["runs_to_do"](["wide-lstm", "ours"], [1, 2]) == [("wide-lstm", 1), ("ours", 2), ("wide-lstm", 2)]
