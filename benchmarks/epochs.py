"""Run a recipe, and log its scores after each epoch: `python benchmarks/epochs.py RECIPE [FLAG OF train.py]...`.

The test scores only measure how much choosing an epoch on them would flatter. The run is that of `train.py`, and still
chooses on validation data. For ACLT the log has the mean probability of a token's likeliest parent too: at 1, the trees
are frozen. `record.py` keeps the log.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import TrainerCallback

from aspect_sentiment.corpora.records import Record
from aspect_sentiment.evaluation.outcomes import label_keys, predict_records
from aspect_sentiment.evaluation.scoring import score_outcomes
from aspect_sentiment.training.mixing import load_run_data
from aspect_sentiment.training.options import parse_options
from aspect_sentiment.training.run import run

LOG = "epochs.json"
METRICS = ("accuracy", "macro_f1")
TREE_TEXTS = 50


def parent_certainty(model: Any, records: Sequence[Record]) -> float:
    tops = []
    for record in [record for record in records if record["aspects"]][:TREE_TEXTS]:
        aspect = record["text"][record["aspects"][0]["start"] : record["aspects"][0]["end"]]
        inputs = model.processor(record["text"], aspects=[aspect]).to(model.device)
        with torch.no_grad():
            edges = model(**inputs, output_structure=True).edge_marginals[0, 0]
        children = edges.sum(dim=0) > 0.5  # not the roots, nor tokens outside the tree
        tops.append(edges.amax(dim=0)[children])
    return float(torch.cat(tops).mean())


class EpochLog(TrainerCallback):
    def __init__(self, validation: Sequence[Record], tests: Mapping[str, Sequence[Record]]) -> None:
        self.validation, self.tests = validation, tests

    def on_evaluate(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        model, path = given["model"].eval(), Path(args.output_dir, LOG)
        scores = {"validation": {name: given["metrics"][f"eval_{name}"] for name in METRICS}}
        for name, records in self.tests.items():
            found = score_outcomes(predict_records(model, records, extract=False), label_keys(model.config))
            scores[name] = {metric: found[metric] for metric in METRICS}
        if getattr(model, "tree_inducer", None):
            scores["validation"]["parent_certainty"] = parent_certainty(model, self.validation)
        rounded = {data: {name: round(value, 4) for name, value in each.items()} for data, each in scores.items()}
        logged = json.loads(path.read_bytes()) if path.is_file() else []
        earlier = [entry for entry in logged if entry["epoch"] < state.epoch]  # a resumed run repeats some
        path.write_text(json.dumps([*earlier, {"epoch": state.epoch} | rounded]), encoding="utf-8")


def main(argv: Sequence[str]) -> None:
    options = parse_options(argv)
    data = load_run_data(options.data, options.training.seed)
    run(options, [EpochLog(data.validation, data.tests)])


if __name__ == "__main__":
    main(sys.argv[1:])
