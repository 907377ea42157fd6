"""Fine-tune a model on a few texts of a corpus that it has not seen, and rebuild the tables of docs/fine-tuning.md.

    python benchmarks/learning_curve.py [--model small] [--corpus NAME] [--texts 0 25 100 400] [--seeds 42 43 44]
    python benchmarks/learning_curve.py --split validation --corpus NAME --texts 100 [FLAG OF train.py]...
    python benchmarks/learning_curve.py --setfit PYTHON --texts 25 100

Settings are compared on the validation split, so the test split takes no flags. PYTHON is an interpreter that has
`setfit[absa]` and spaCy's `en_core_web_sm`. A run replaces the saved one with the same model, data, flags and seed.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from tables import ROOT, markdown

from aspect_sentiment.configuration.configuration_base import DEFAULT_LABELS
from aspect_sentiment.corpora.loading import load_splits
from aspect_sentiment.corpora.records import Record, make_record, span_of, text_key
from aspect_sentiment.evaluation.outcomes import Outcome, label_keys, predict_records
from aspect_sentiment.evaluation.scoring import score_outcomes
from aspect_sentiment.ready.resolve import load_model
from aspect_sentiment.training.options import parse_options
from aspect_sentiment.training.run import run

RESULTS = ROOT / "benchmarks" / "learning_curve.jsonl"
PAGE = ROOT / "docs" / "fine-tuning.md"
IDENTITY = ("corpus", "split", "model", "texts", "marks", "flags", "seed")
METRICS = {
    "accuracy": "Accuracy", "macro_f1": "Macro-F1", "end_to_end_f1": "End-to-end F1",
    "calibration_error": "Calibration error",
}  # fmt: skip
Run = dict[str, Any]


def read_corpus(name: str, split: str) -> tuple[list[Record], list[Record]]:
    """Distinct training texts that are in no other split, and the split to score on. Only the aspects are kept."""
    splits = {
        part: [make_record(record["text"], record["aspects"], record["exhaustive"]) for record in records]
        for part, records in load_splits(name).items()
    }
    held_out = {text_key(record["text"]) for part in splits.keys() - {"train"} for record in splits[part]}
    distinct = {text_key(record["text"]): record for record in splits["train"]}
    return [record for key, record in distinct.items() if key not in held_out], splits[split]


def sample(pool: list[Record], texts: int, seed: int, marks: str) -> list[Record]:
    """A seed's smaller samples are a part of its larger ones."""
    rng = random.Random(seed)
    records = rng.sample(pool, len(pool))[:texts]
    if marks == "half":
        return [record | {"aspects": [each for each in record["aspects"] if rng.random() < 0.5]} for record in records]
    return records


def write_records(path: Path, records: list[Record]) -> str:
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return str(path)


def score_model(name: str, records: list[Record]) -> dict[str, float]:
    model = load_model(name)
    return score_outcomes(predict_records(model, records), label_keys(model.config))


def fine_tune(model: str, train: str, seed: int, flags: list[str], output: Path) -> float:
    """The CPU seconds of the whole `train` command but its imports: loading, checks, training and saving."""
    started = time.process_time()
    command = ["--model", model, "--train_file", train, "--output_dir", str(output), "--seed", str(seed)]
    run(parse_options([*command, "--use_cpu", "--cpu_threads", "1", "--disable_tqdm", "true", *flags]))
    return time.process_time() - started


def run_setfit(python: str, train: str, seed: int, scored: list[Record], folder: Path) -> tuple[dict[str, float], Run]:
    """SetFit's scores by this package's metrics, and its CPU seconds and steps."""
    files = [train, write_records(folder / "scored.jsonl", scored), str(folder / "answers.json")]
    subprocess.run(
        [python, "-I", str(ROOT / "benchmarks" / "setfit_absa.py"), *files, str(seed)], check=True, cwd=folder
    )
    answers = json.loads(Path(files[2]).read_bytes())

    def verdicts(marks: list[Any]) -> dict[tuple[int, int], list[float]]:
        return {span_of(mark): [float(mark["label"] == label) for label in DEFAULT_LABELS] for mark in marks}

    rows = zip(scored, answers["given"], answers["found"], strict=True)
    outcomes = [Outcome(r, verdicts(given), verdicts(found) if r["exhaustive"] else None) for r, given, found in rows]
    scores = score_outcomes(outcomes, DEFAULT_LABELS)
    del scores["calibration_error"]  # it gave labels only
    return scores, answers["figures"]


def saved_runs() -> list[Run]:
    return list(map(json.loads, RESULTS.read_text(encoding="utf-8").splitlines())) if RESULTS.is_file() else []


def save(new: Run) -> None:
    runs = {tuple(each[key] for key in IDENTITY): each for each in (*saved_runs(), new)}
    RESULTS.write_text("".join(json.dumps(runs[key]) + "\n" for key in sorted(runs)), encoding="utf-8")


def table(runs: list[Run], titles: dict[str, str]) -> Iterator[list[str]]:
    """A row for each group of runs that agree in the keys of `titles`: the mean, then each seed's figure."""
    groups = defaultdict(list)
    for each in runs:
        groups[tuple(each[key] for key in titles)].append(each)

    def cell(group: list[Run], metric: str, scale: float = 100) -> str:
        values = [scale * each[metric] for each in group if metric in each]
        listed = f" ({', '.join(f'{value:.1f}' for value in values)})" if len(values) > 1 and scale == 100 else ""
        return f"{statistics.mean(values):.1f}{listed}" if values else ""

    yield [*titles.values(), "Seeds", *METRICS.values(), "CPU seconds"]
    for key, group in groups.items():
        seeds = ", ".join(str(each["seed"]) for each in group if each["texts"])
        yield [*map(str, key), seeds, *(cell(group, metric) for metric in METRICS), cell(group, "cpu_seconds", 1)]


def with_tables(page: str) -> str:
    """The page with a fresh table under `<!-- table: test -->` and `<!-- table: validation -->`."""
    shared = {"corpus": "Corpus", "model": "Model", "texts": "Texts"}
    titles = {"test": shared, "validation": shared | {"marks": "Marked", "flags": "Flags"}}

    def fresh(match: re.Match[str]) -> str:
        return match[1] + markdown(
            table([each for each in saved_runs() if each["split"] == match[2]], titles[match[2]])
        )

    return re.sub(r"(?m)^(<!-- table: (\w+) -->\n)(?:\|.*\n)*", fresh, page)


def measure(args: argparse.Namespace, flags: list[str], train: list[Record], scored: list[Record], seed: int) -> Run:
    timed: Run = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        file = write_records(folder / "labels.jsonl", train)
        if not train:
            scores = score_model(args.model, scored)
        elif args.setfit:
            scores, timed = run_setfit(args.setfit, file, seed, scored, folder)
        else:
            timed["cpu_seconds"] = round(fine_tune(args.model, file, seed, flags, folder / "model"), 1)
            scores = score_model(str(folder / "model"), scored)
    return {name: round(scores[name], 4) for name in ("aspects", "span_f1", *METRICS) if name in scores} | timed


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--model", default="small")
    parser.add_argument("--corpus", default="memd-clothing")
    parser.add_argument("--split", choices=("validation", "test"), default="test")
    parser.add_argument("--texts", type=int, nargs="+", default=[0, 25, 100, 400])
    parser.add_argument("--seeds", type=int, nargs="+", default=[42, 43, 44])
    parser.add_argument("--marks", choices=("all", "half"), default="all", help="how many aspects stay marked")
    parser.add_argument("--setfit", metavar="PYTHON", help="train SetFit in place of the model")
    args, flags = parser.parse_known_args(argv)
    if args.split == "test" and (flags or args.marks != "all"):
        parser.error("Settings are compared with --split validation.")
    if args.setfit and (flags or 0 in args.texts):
        parser.error("SetFit takes no flags, and needs --texts above 0.")
    if args.corpus in [each["name"] for each in (load_model(args.model).config.provenance or {}).get("data", ())]:
        parser.error(f"{args.model} has been trained on {args.corpus}. Choose another --corpus.")

    torch.set_num_threads(1)
    pool, scored = read_corpus(args.corpus, args.split)
    name = "SetFit" if args.setfit else Path(args.model).name
    for texts in args.texts:
        for seed in args.seeds if texts else [0]:
            identity = (args.corpus, args.split, name, texts, args.marks, " ".join(flags), seed)
            figures = measure(args, flags, sample(pool, texts, seed, args.marks), scored, seed)
            save(dict(zip(IDENTITY, identity, strict=True)) | figures)
            print(*identity, figures, flush=True)
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()
