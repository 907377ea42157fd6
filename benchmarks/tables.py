"""Rebuild the tables in docs/ from the metrics in benchmarks/results: `python benchmarks/tables.py`."""

import json
import re
import statistics
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "benchmarks" / "results"
CURVE = ROOT / "benchmarks" / "learning_curve.jsonl"
DEPARTURES = ROOT / "benchmarks" / "departures.jsonl"
PAGES = [ROOT / "docs" / name for name in ("results.md", "papers.md")]
CARDED = ("paper-", "pooled-large-")  # the recipes, besides the ready models, whose cards are kept
Rows = Iterator[list[str]]

# Accuracy / macro-F1, from the papers.
ACLT_PAPER = {
    ("aclt", "lap14"): "79.68 / 75.83",
    ("aclt", "rest14"): "85.71 / 78.44",
    ("aclt", "rest15"): "84.44 / 72.08",
    ("aclt", "rest16"): "92.15 / 78.64",
    ("aclt", "twitter"): "75.48 / 74.51",
    ("bert", "lap14"): "77.59 / 72.27",
    ("bert", "rest15"): "81.73 / 66.22",
}
RILGNET_PAPER = {"lap14": ("83.70 / 80.13", "81.27 / 78.72"), "rest14": ("88.13 / 82.66", "88.02 / 82.61")}
ABLATIONS = (
    "plain", "aclt-shared", "aclt-pair", "aclt-no-refinement", "aclt-no-tree", "aclt-fixed-root", "aclt-gcn",
    "aclt-pruned", "rilgnet", "rilgnet-5-rounds", "rilgnet-1-round", "rilgnet-no-guidance", "rilgnet-printed-attention",
)  # fmt: skip
BOTH, MULTI = ("accuracy", "macro_f1"), ("multi_accuracy", "multi_macro_f1")


def mean_and_spread(values: list[float]) -> str:
    return f"{statistics.mean(values):.2f}" + (f" ± {statistics.stdev(values):.2f}" if len(values) > 1 else "")


class Runs:
    """The saved runs of one recipe, as table cells."""

    def __init__(self, recipe: str) -> None:
        self.recipe = recipe
        paths = sorted((RESULTS / recipe).glob("seed-*.json"))
        self.by_seed: dict[str, Any] = {p.stem.removeprefix("seed-"): json.loads(p.read_bytes()) for p in paths}

    @property
    def link(self) -> str:
        card = f"model_cards/{self.recipe}.md"
        return f"[`{self.recipe}`](../{card if (ROOT / card).is_file() else f'recipes/{self.recipe}.yaml'})"

    def cell(self, data: str, *metrics: str, scale: float = 100) -> str:
        """Each metric's mean over the seeds, with its standard deviation if there are several."""
        parts = []
        for metric in metrics:
            scores = [run["scores"].get(data, {}) for run in self.by_seed.values()]
            if values := [scale * found[metric] for found in scores if metric in found]:
                parts.append(mean_and_spread(values))
        return " / ".join(parts)

    def effort(self) -> list[str]:
        """The seeds, and the epochs and minutes of the first, because the others may have had other hardware."""
        if not self.by_seed:
            return ["not run", "", ""]
        first = next(iter(self.by_seed.values()))
        return [", ".join(self.by_seed), f"{first['epochs']:.2g}", f"{first['minutes']:.0f}"]


EFFORT = ["Seeds", "Epochs", "Minutes"]


def ready() -> Rows:
    models = [Runs(name) for name in ("small", "base", "large", "small-permissive")]
    yield ["Test set", "Measure", *(runs.link for runs in models)]
    measures = [
        ("Accuracy", "accuracy", ("rest14", "lap14", "rest16", "mams", "news")),
        ("Macro-F1", "macro_f1", ("rest14", "lap14")),
        ("Groups wholly right", "group_accuracy", ("arts-rest",)),
        ("End-to-end F1", "end_to_end_f1", ("rest14", "lap14")),
        ("Calibration error", "calibration_error", ("rest14", "lap14")),
    ]
    for title, metric, names in measures:
        for name in names:
            yield [f"`{name}`", title, *(runs.cell(name, metric) for runs in models)]


def best_epoch(runs: Runs) -> str:
    """The highest test accuracy after any epoch, if benchmarks/epochs.py made the run."""
    if not (log := runs.by_seed["42"].get("by_epoch")):
        return ""
    (test,) = log[0].keys() - {"epoch", "validation"}
    return f"{100 * max(entry[test]['accuracy'] for entry in log):.2f}"


def aclt() -> Rows:
    yield ["Recipe", "Paper", "Ours", "Best epoch", *EFFORT]
    for (model, name), published in ACLT_PAPER.items():
        runs = Runs(f"paper-{model}-{name}")
        yield [runs.link, published, runs.cell(f"aclt-{name}", *BOTH), best_epoch(runs), *runs.effort()]


def rilgnet() -> Rows:
    yield ["Recipe", "Paper", "Ours", "Best epoch", "Paper, multi-aspect", "Ours, multi-aspect", *EFFORT]
    for name, (whole, multi) in RILGNET_PAPER.items():
        runs = Runs(f"paper-rilgnet-{name}")
        ours = runs.cell(name, *BOTH), best_epoch(runs)
        yield [runs.link, whole, *ours, multi, runs.cell(name, *MULTI), *runs.effort()]


def pooled() -> Rows:
    yield ["Recipe", "Validation accuracy", "`lap14`", "`rest14`", *EFFORT]
    yield ["Best published", "", *(whole for whole, _ in RILGNET_PAPER.values()), "", "", ""]
    for runs in (Runs(folder.name) for folder in sorted(RESULTS.glob("pooled-*"))):
        tests = (runs.cell(name, *BOTH) for name in RILGNET_PAPER)
        yield [runs.link, runs.cell("validation", "accuracy"), *tests, *runs.effort()]


def ablations() -> Rows:
    yield ["Recipe", "Validation accuracy", "Test accuracy", "Test macro-F1", *EFFORT]
    for runs in (Runs(f"ablation-{name}") for name in ABLATIONS):
        yield [runs.link, runs.cell("validation", "accuracy"), *(runs.cell("lap14", m) for m in BOTH), *runs.effort()]


def evidence() -> Rows:
    yield ["Test set", "The top evidence word of `small`", "The word next to the aspect, on a random side"]
    for name in ("rest14", "lap14"):
        shares = ("top_evidence_is_opinion", "nearest_word_is_opinion")
        yield [f"`{name}`", *(Runs("small").cell(f"{name} explanations", share) for share in shares)]


def trees() -> Rows:
    yield ["Recipe", "Test set", "The root is in the aspect", "Hops from aspect to opinion word"]
    for runs in (Runs(folder.name) for folder in sorted(RESULTS.iterdir())):
        for name in ("rest14", "lap14"):
            if rooted := runs.cell(data := f"{name} explanations", "root_in_aspect"):
                yield [runs.link, f"`{name}`", rooted, runs.cell(data, "hops_to_opinion", scale=1)]


def languages() -> Rows:
    """The translations of M-ABSA share a row, with their lowest and highest scores."""
    metrics, runs = ("accuracy", "end_to_end_f1", "topic_f1"), Runs("multilingual")
    scores = runs.by_seed["42"]["scores"]
    translated = [own for name, own in scores.items() if name.startswith("mabsa")]
    yield ["Test set", "Accuracy", "End-to-end F1", "Topic F1"]
    ranges = (sorted(100 * own[metric] for own in translated) for metric in metrics)
    cells = (f"{statistics.mean(values):.2f} ({values[0]:.0f} to {values[-1]:.0f})" for values in ranges)
    yield [f"`mabsa-restaurant`, mean of {len(translated)} languages", *cells]
    for name in ("dimabsa-ja", "dimabsa-zh", "rest16-es", "rest14"):
        yield [f"`{name}`", *(runs.cell(name, metric) for metric in metrics)]


def spanish() -> Rows:
    yield ["Recipe", "Accuracy / macro-F1", "Span F1 / end-to-end F1", *EFFORT]
    runs = Runs("spanish")
    yield [runs.link, runs.cell("rest16-es", *BOTH), runs.cell("rest16-es", "span_f1", "end_to_end_f1"), *runs.effort()]


def opinions() -> Rows:
    yield ["Model", "Loose F1", "Complaints caught", "Topic F1"]
    recipes = ("small", "base", "large", "multilingual", "opinions", "opinions-unseen", "small-permissive")
    for runs in map(Runs, recipes):
        yield [runs.link, *(runs.cell("memd-clothing", name) for name in ("loose_f1", "complaints_caught", "topic_f1"))]


def saved_runs(path: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, path.read_bytes().splitlines())) if path.is_file() else []


def curve() -> Rows:
    def cell(runs: list[dict[str, Any]], metric: str) -> str:
        values = [100 * run[metric] for run in runs]
        return f"{statistics.mean(values):.1f}" + f" ({', '.join(f'{v:.1f}' for v in values)})" * (len(values) > 1)

    yield ["Texts", "Model", "Accuracy", "Macro-F1", "End-to-end F1", "CPU seconds"]
    for (texts, model), group in groupby(saved_runs(CURVE), lambda run: (run["texts"], run["model"])):
        runs = list(group)
        seconds = ", ".join(f"{run['cpu_seconds']:.0f}" for run in runs if "cpu_seconds" in run)
        yield [str(texts), model, *(cell(runs, metric) for metric in (*BOTH, "end_to_end_f1")), seconds]


def departures() -> Rows:
    """Each variant is set against our model of the same seed."""
    scores: dict[str, dict[int, float]] = {}
    for run in saved_runs(DEPARTURES):
        scores.setdefault(run["variant"], {})[run["seed"]] = 100 * run["accuracy"]
    yield ["Variant", "Test accuracy", "Gain over ours, and its standard error", "Seeds"]
    for variant, by_seed in scores.items():
        gains = [score - scores["ours"][seed] for seed, score in by_seed.items()]
        error = f" ({statistics.stdev(gains) / len(gains) ** 0.5:.2f})" if len(gains) > 1 else ""
        gain = "" if variant == "ours" else f"{statistics.mean(gains):+.2f}{error}"
        yield [f"`{variant}`", mean_and_spread(list(by_seed.values())), gain, ", ".join(map(str, by_seed))]


TABLES: dict[str, Callable[[], Rows]] = {
    table.__name__: table
    for table in (
        ready, opinions, languages, spanish, curve, evidence,
        aclt, rilgnet, departures, pooled, ablations, trees,
    )
}  # fmt: skip


def markdown(rows: Iterable[list[str]]) -> str:
    head, *body = (f"| {' | '.join(row)} |\n" for row in rows)
    return head + "|---" * (head.count("|") - 1) + "|\n" + "".join(body)


def with_tables(page: str) -> str:
    """The page with a fresh table under each `<!-- table: NAME -->`."""
    marked = re.compile(r"^(<!-- table: (\w+) -->\n)(?:\|.*\n)*", re.MULTILINE)
    return marked.sub(lambda match: match[1] + markdown(TABLES[match[2]]()), page)


def update_pages() -> None:
    for page in PAGES:
        page.write_text(with_tables(page.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    update_pages()
