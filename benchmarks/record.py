"""Keep the metrics of a finished run, and its card if it is one of the main models, and rebuild the tables in docs/.

    python benchmarks/record.py runs/NAME [--test CORPUS ...] [--explanations CORPUS ... [--trees-only]]

The model may also be a ready one. A run replaces an earlier one with the same recipe and seed.
"""

import argparse
import json
import shutil
from pathlib import Path
from typing import Any

from epochs import LOG
from tables import CARDED, RESULTS, ROOT, update_pages

from aspect_sentiment.corpora.loading import read_gold
from aspect_sentiment.evaluation.explanations import analyse, load_opinions
from aspect_sentiment.evaluation.outcomes import label_keys, predict_records
from aspect_sentiment.evaluation.scoring import score_outcomes
from aspect_sentiment.ready.resolve import load_model

CARD_SEED = 42
KEPT = {
    "aspects", "accuracy", "macro_f1", "multi_accuracy", "multi_macro_f1", "group_accuracy", "span_f1", "end_to_end_f1",
    "calibration_error", "triplet_f1", "loose_f1", "complaints_caught", "topic_f1",
}  # fmt: skip


def kept(metrics: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 6) for name, value in metrics.items() if name in KEPT}


def measure(model: Any, folder: Path, args: argparse.Namespace) -> dict[str, Any]:
    facts = model.config.provenance
    run = {name: facts["settings"].get(name) for name in ("hardware", "bf16", "epochs")}
    if (folder / "all_results.json").is_file():
        run["minutes"] = round(json.loads((folder / "all_results.json").read_bytes())["total_runtime"] / 60, 1)
    if (folder / LOG).is_file():
        run["by_epoch"] = json.loads((folder / LOG).read_bytes())
    scores = {r["dataset"] if r["split"] == "test" else r["split"]: kept(r["metrics"]) for r in facts["results"]}
    for corpus in args.test:
        outcomes = predict_records(model, read_gold(corpus, "test", None))
        scores[corpus] = kept(score_outcomes(outcomes, label_keys(model.config)))
    for corpus in args.explanations:
        found = analyse(model, load_opinions(corpus, "test"), evidence=not args.trees_only)
        scores[f"{corpus} explanations"] = {name: round(value, 6) for name, value in found.items()}
    return run | {"scores": scores}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--test", nargs="+", default=[], help="also score these test sets")
    parser.add_argument("--explanations", nargs="+", default=[], help="also score evidence words and trees on these")
    parser.add_argument("--trees-only", action="store_true", help="leave out the evidence words, which are slow")
    parser.add_argument("--dtype", default="float32")
    args = parser.parse_args()
    model, folder = load_model(args.model, dtype=args.dtype), Path(args.model)
    recipe, seed = model.config.provenance["name"], model.config.provenance["settings"]["seed"]
    if not (ROOT / "recipes" / f"{recipe}.yaml").is_file():
        parser.error(f"There is no recipe named {recipe}. A run's folder has to bear its recipe's name.")

    target = RESULTS / recipe / f"seed-{seed}.json"
    run = measure(model, folder, args)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(json.dumps(run, indent=2) + "\n", encoding="utf-8")
    if recipe.startswith(CARDED) and seed == CARD_SEED and (folder / "README.md").is_file():
        shutil.copyfile(folder / "README.md", ROOT / "model_cards" / f"{recipe}.md")
    update_pages()


if __name__ == "__main__":
    main()
