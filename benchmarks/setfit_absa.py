"""Train SetFit's ABSA for learning_curve.py, in an environment of its own that need not have this package.

python benchmarks/setfit_absa.py TRAIN.jsonl SCORED.jsonl ANSWERS.json SEED
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from setfit import AbsaModel, AbsaTrainer, TrainingArguments
from transformers import set_seed

BODY = "sentence-transformers/all-MiniLM-L6-v2"
MAX_STEPS = 100  # for each of its two bodies. Its one epoch grows with the square of the spans


def read(path: str) -> list[Any]:
    """Records with their labelled aspects only."""
    records = map(json.loads, Path(path).read_text(encoding="utf-8").splitlines())
    return [record | {"aspects": [each for each in record["aspects"] if each["label"]]} for record in records]


def span_rows(records: list[Any]) -> Dataset:
    rows = []
    for record in records:
        for aspect in record["aspects"]:
            text, span = record["text"], record["text"][aspect["start"] : aspect["end"]]
            ordinal = sum(text.startswith(span, index) for index in range(aspect["start"]))
            rows.append({"text": text, "span": span, "label": aspect["label"], "ordinal": ordinal})
    return Dataset.from_list(rows)


def train(records: list[Any], seed: int) -> tuple[Any, list[list[int]]]:
    """The model, and for each body the steps that it took and those of a whole epoch."""
    set_seed(seed)
    model = AbsaModel.from_pretrained(BODY, spacy_model="en_core_web_sm", device="cpu")
    args = TrainingArguments(seed=seed, report_to="none", save_strategy="no", show_progress_bar=False)
    trainer, steps = AbsaTrainer(model, args, train_dataset=span_rows(records)), []
    for part in (trainer.aspect_trainer, trainer.polarity_trainer):
        labels = list(part.train_dataset["label"])
        alike = sum(count * (count + 1) // 2 for count in map(labels.count, set(labels)))
        pairs = 2 * max(alike, len(labels) * (len(labels) + 1) // 2 - alike)  # as its oversampling draws them
        epoch = -(-pairs // args.embedding_batch_size)
        part.train(args=args.update({"max_steps": MAX_STEPS if epoch > MAX_STEPS else -1}))
        steps.append([part.st_trainer.state.global_step, epoch])
    return model, steps


def judge(model: Any, docs: list[Any], spans: list[list[Any]]) -> list[list[dict[str, Any]]]:
    """The label of each `(start, end)`, which is widened to spaCy's tokens."""
    tokens = [
        [doc.char_span(*span, alignment_mode="expand") for span in own] for doc, own in zip(docs, spans, strict=True)
    ]
    labels = model.polarity_model(docs, [[slice(each.start, each.end) for each in own] for own in tokens])
    return [
        [{"start": start, "end": end, "label": str(label)} for (start, end), label in zip(*own, strict=True)]
        for own in zip(spans, labels, strict=True)
    ]


def main() -> None:
    train_file, scored_file, answers, seed = sys.argv[1:]
    torch.set_num_threads(1)
    started = time.process_time()
    model, steps = train(read(train_file), int(seed))
    seconds, records = time.process_time() - started, read(scored_file)
    docs, candidates = model.aspect_extractor([record["text"] for record in records])
    kept = zip(docs, model.aspect_model(docs, candidates), strict=True)
    found = judge(model, docs, [[(doc[each].start_char, doc[each].end_char) for each in own] for doc, own in kept])
    given = judge(model, docs, [[(each["start"], each["end"]) for each in record["aspects"]] for record in records])
    figures = {"cpu_seconds": round(seconds, 1), "steps_taken_and_in_an_epoch": steps}
    Path(answers).write_text(json.dumps({"given": given, "found": found, "figures": figures}), encoding="utf-8")


if __name__ == "__main__":
    main()
