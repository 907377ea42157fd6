"""Fine-tune a model on a few texts of a corpus that it has not seen, and rebuild the table in docs/results.md.

    python benchmarks/learning_curve.py [--model FOLDER] [--corpus NAME] [--texts 0 25 100 400] [--seeds 42 43 44]
    python benchmarks/learning_curve.py --split validation --corpus NAME --texts 100 [FLAG OF train.py]...
    python benchmarks/learning_curve.py --setfit PYTHON --texts 25 100

Settings are compared on the validation split, whose runs are only printed. A run on the test split takes no flags, and
replaces the saved one with the same model, data and seed. With --timed, on an idle machine, it keeps its seconds.
PYTHON is an interpreter that has `setfit[absa]` and spaCy's `en_core_web_sm`.
"""

import argparse
import json
import random
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from tables import CURVE, ROOT, saved_runs, update_pages

from aspect_sentiment.configuration.default_labels import DEFAULT_LABELS
from aspect_sentiment.corpora.loading import load_splits
from aspect_sentiment.corpora.records import Record, make_record, span_of, text_key
from aspect_sentiment.evaluation.outcomes import Outcome, label_keys, predict_records
from aspect_sentiment.evaluation.scoring import score_outcomes
from aspect_sentiment.ready.resolve import load_model
from aspect_sentiment.training.options import parse_options
from aspect_sentiment.training.run import run

IDENTITY = ("corpus", "texts", "model", "seed")
METRICS = ("aspects", "accuracy", "macro_f1", "span_f1", "end_to_end_f1", "calibration_error")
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


def save(new: Run) -> None:
    runs = {tuple(each[key] for key in IDENTITY): each for each in (*saved_runs(CURVE), new)}
    CURVE.write_text("".join(json.dumps(runs[key]) + "\n" for key in sorted(runs)), encoding="utf-8")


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
    kept = {name: value for name, value in timed.items() if args.timed or name != "cpu_seconds"}
    return {name: round(scores[name], 4) for name in METRICS if name in scores} | kept


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--model", default="runs/small-permissive", help="the ready models have seen the corpus")
    parser.add_argument("--corpus", default="memd-clothing")
    parser.add_argument("--split", choices=("validation", "test"), default="test")
    parser.add_argument("--texts", type=int, nargs="+", default=[0, 25, 100, 400])
    parser.add_argument("--seeds", type=int, nargs="+", default=[42, 43, 44])
    parser.add_argument("--marks", choices=("all", "half"), default="all", help="how many aspects stay marked")
    parser.add_argument("--setfit", metavar="PYTHON", help="train SetFit in place of the model")
    parser.add_argument("--timed", action="store_true", help="keep the CPU seconds of training")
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
            identity = dict(zip(IDENTITY, (args.corpus, texts, name, seed), strict=True))
            figures = identity | measure(args, flags, sample(pool, texts, seed, args.marks), scored, seed)
            print(figures, *flags, flush=True)
            if args.split == "test":
                save(figures)
                update_pages()


if __name__ == "__main__":
    main()
