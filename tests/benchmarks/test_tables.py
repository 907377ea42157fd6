import json
import runpy
from pathlib import Path

from aspect_sentiment.ready.resolve import READY_MODELS
from support.checks import write_jsonl

ROOT = Path(__file__).parents[2]
tables = runpy.run_path(str(ROOT / "benchmarks/tables.py"))


def test_the_results_page_shows_the_saved_metrics():
    page = "".join(path.read_text(encoding="utf-8") for path in tables["PAGES"])
    assert all(f"<!-- table: {name} -->" in page for name in tables["TABLES"])
    assert tables["with_tables"](page) == page


def test_every_result_has_its_recipe_and_only_the_main_models_a_card():
    names = {folder.name for folder in tables["RESULTS"].iterdir()}
    assert names <= {path.stem for path in (ROOT / "recipes").glob("*.yaml")}
    carded = {name for name in names if name.startswith(tables["CARDED"])} | set(READY_MODELS)
    assert carded == {path.stem for path in (ROOT / "model_cards").glob("*.md")} - {"template"}


def test_a_cell_gives_the_mean_and_spread_of_the_seeds(tmp_path, monkeypatch):
    monkeypatch.setitem(tables["Runs"].__init__.__globals__, "RESULTS", tmp_path)
    (tmp_path / "mine").mkdir()
    for seed, accuracy in enumerate((0.7, 0.8, 0.9)):
        (tmp_path / f"mine/seed-{seed}.json").write_text(json.dumps({"scores": {"lap14": {"accuracy": accuracy}}}))
    assert tables["Runs"]("mine").cell("lap14", "accuracy", "macro_f1") == "80.00 ± 10.00"


def test_a_departure_is_set_against_our_run_of_the_same_seed(tmp_path, monkeypatch):
    runs = [("ours", 1, 0.7), ("ours", 2, 0.8), ("ours", 3, 0.9), ("other", 1, 0.71), ("other", 2, 0.83)]
    rows = [dict(zip(("variant", "seed", "accuracy"), run, strict=True)) for run in runs]
    monkeypatch.setitem(tables["departures"].__globals__, "DEPARTURES", Path(write_jsonl(tmp_path / "a.jsonl", rows)))
    assert list(tables["departures"]())[-1] == ["`other`", "77.00 ± 8.49", "+2.00 (1.00)", "1, 2"]
