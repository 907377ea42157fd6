"""Undo each of our departures from RILGNet's paper in turn, and add the test scores to departures.jsonl.

    python benchmarks/departures.py [VARIANT]... [--seeds 42 43 44]

Every run is of one small recipe and ends with its last epoch, so nothing is chosen. The two variants that have no flag
in `train.py` are patched in here. A saved run is not repeated.
"""

import argparse
import json
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

from tables import DEPARTURES, saved_runs
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from aspect_sentiment.modeling import modeling_rilgnet as rilgnet
from aspect_sentiment.modeling.span_pooling import mean_weights
from aspect_sentiment.training.options import parse_options
from aspect_sentiment.training.run import run

RECIPE = ["ablation-rilgnet-no-guidance", "--load_best_model_at_end", "false", "--save_strategy", "no"]
_classify = rilgnet.RilgnetForAspectSentiment.classify


def classify_with_aspects_alone(model: Any, states: Tensor, input_ids: Tensor, *rest: Any) -> Any:
    """`AE` from a pass of the encoder over the aspect's words alone."""

    def encode_alone(_: Tensor, spans: Tensor) -> Tensor:
        present = spans[..., 1] > spans[..., 0]
        pieces = [input_ids[row, slice(*spans[row, slot])] for row, slot in present.nonzero()]
        batch = model.processor.collate(model.processor.phrase_rows(model.processor.tokenizer.batch_decode(pieces)))
        encoded = model.encode(batch["input_ids"], batch["attention_mask"])
        means = (mean_weights(batch["text_mask"][:, None], encoded.dtype) @ encoded)[:, 0]
        return means.new_zeros(*present.shape, means.shape[1]).index_put((present,), means)

    with patch.object(rilgnet, "span_means", encode_alone):
        return _classify(model, states, input_ids, *rest)


class SummedLstm(nn.LSTM):
    """The encoder's whole width in each direction. The two are added, so that equation 6 can feed them back in."""

    def forward(self, inputs: PackedSequence) -> tuple[PackedSequence, Any]:
        packed, last = super().forward(inputs)
        return PackedSequence(sum(packed.data.chunk(2, dim=1)), *packed[1:]), last


class WideCorrelation(rilgnet.RilgnetAspectCorrelation):
    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.lstm = SummedLstm(width, width, batch_first=True, bidirectional=True)


# Flags of train.py, and patches.
VARIANTS: dict[str, list[Any]] = {
    "ours": [],
    "all-data": ["--validation_size", "0", "--eval_strategy", "no"],
    "printed-attention": ["--word_attention", "linear"],
    "aspect-alone": [patch.object(rilgnet.RilgnetForAspectSentiment, "classify", classify_with_aspects_alone)],
    "wide-lstm": [patch.object(rilgnet, "RilgnetAspectCorrelation", WideCorrelation)],
    "random-batches": ["--train_sampling_strategy", "random"],
    "no-dropout-or-clipping": ["--dropout", "0", "--max_grad_norm", "0"],
}
VARIANTS["together"] = [change for changes in VARIANTS.values() for change in changes]


def train(variant: str, flags: Sequence[str]) -> dict[str, float]:
    more = [change for change in VARIANTS[variant] if isinstance(change, str)]
    with ExitStack() as patches, tempfile.TemporaryDirectory() as folder:
        for change in VARIANTS[variant]:
            if not isinstance(change, str):
                patches.enter_context(change)
        return run(parse_options([*flags, *more, "--use_cpu", "--output_dir", folder]))


def runs_to_do(variants: Sequence[str], seeds: Sequence[int]) -> list[tuple[str, int]]:
    """`ours` leads each seed, because the others are set against it."""
    done = {(each["variant"], each["seed"]) for each in saved_runs(DEPARTURES)}
    wanted = dict.fromkeys((variant, seed) for seed in seeds for variant in ("ours", *variants))
    return [each for each in wanted if each not in done]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("variants", nargs="*", default=list(VARIANTS), help=", ".join(VARIANTS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[42, 43, 44])
    args = parser.parse_args()
    if unknown := set(args.variants) - VARIANTS.keys():
        parser.error(f"There is no variant named {min(unknown)}.")
    for variant, seed in runs_to_do(args.variants, args.seeds):
        metrics = train(variant, [*RECIPE, "--seed", str(seed)])
        scores = {name: round(metrics[f"test_{name}"], 4) for name in ("accuracy", "macro_f1")}
        with DEPARTURES.open("a", encoding="utf-8") as saved:
            print(json.dumps({"variant": variant, "seed": seed} | scores), file=saved)


if __name__ == "__main__":
    main()
