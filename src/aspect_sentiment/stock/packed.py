"""What `small`'s student has learnt from public corpora, kept in the package so that its export needs none.

Make it again whenever `small` changes: `python -m aspect_sentiment.stock.packed FILE`. Until then it is passed over.
"""

import json
import random
import sys
from pathlib import Path
from typing import Any

from safetensors import safe_open
from safetensors.torch import load_file, save_file

from ..corpora.loading import load_splits
from ..modeling.digests import weights_digest
from ..ready.resolve import HERE, load_model
from .scoring import measure
from .student import learn, learnt_weights, new_student
from .tokenizer import stock_tokenizer

PACKED = HERE / "small" / "stock_layer.safetensors"
# The most training texts to take from each corpus. `small` has seen them all, so they add no terms to its own.
TEXTS = {
    "rest14": 3000, "lap14": 3000, "memd-laptop": 3000, "memd-restaurant": 3000, "memd-hotel": 1500,
    "memd-clothing": 1000, "mams": 1500, "feedback": 10_000,
}  # fmt: skip
MEASURED_ON = {"rest14": "test", "lap14": "test", "feedback": "validation"}


def load_packed(teacher: Any, student: Any) -> list[dict[str, Any]] | None:
    """Give the student its weights if they were made for this teacher, and return their measured results."""
    if not PACKED.is_file():
        return None
    with safe_open(PACKED, "pt") as file:
        facts = file.metadata()
    if facts["teacher"] != weights_digest(teacher):
        return None
    student.load_state_dict(load_file(PACKED), strict=False)
    return list(json.loads(facts["results"]))


def pack(teacher: Any, path: Path) -> list[dict[str, Any]]:
    corpora = {name: load_splits(name) for name in TEXTS}
    order, texts = random.Random(0), []
    for name, most in TEXTS.items():
        records = corpora[name]["train"]
        texts += [record["text"] for record in order.sample(records, min(most, len(records)))]
    student, tokenizer = new_student(teacher), stock_tokenizer(teacher)
    learn(teacher, student, texts)
    weights = {name: weight.half() for name, weight in learnt_weights(student).items()}
    student.load_state_dict(weights, strict=False)  # what is measured is what is stored
    results = [
        {"dataset": name, "split": split, "metrics": measure(teacher, student, tokenizer, corpora[name][split])}
        for name, split in MEASURED_ON.items()
    ]
    save_file(weights, path, {"teacher": weights_digest(teacher), "results": json.dumps(results)})
    return results


if __name__ == "__main__":
    print(*map(json.dumps, pack(load_model("small"), Path(sys.argv[1]))), sep="\n")
