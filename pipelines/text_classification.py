"""The models as transformers' own `text-classification` pipeline calls them, which the Hub's model page offers.

A second custom pipeline would keep `pipeline(model=...)` from inferring its task, and would ask for
`trust_remote_code` even with the package installed. So these take that pipeline's tokens, and read the text back.
"""

from itertools import groupby
from typing import Any

import torch
from torch import Tensor
from transformers.modeling_outputs import SequenceClassifierOutput

from ..modeling.modeling_aclt import AcltForAspectSentiment
from ..modeling.modeling_rilgnet import RilgnetForAspectSentiment
from .hub_tasks import about_the_pair, classification_arguments, verdict
from .pipeline_aspect_sentiment import AspectSentimentPipeline

LEAST_PROBABILITY = 1e-12


def _text_and_pair(tokenizer: Any, ids: list[int]) -> tuple[str, str | None]:
    """What the tokenizer did not know is left out. Spelt as "[UNK]", it would be read as a word."""
    borders, known = set(tokenizer.all_special_ids), [token for token in ids if token != tokenizer.unk_token_id]
    runs = [list(run) for is_border, run in groupby(known, borders.__contains__) if not is_border]
    parts = [tokenizer.decode(run, clean_up_tokenization_spaces=True).strip() for run in runs]
    return (" ".join(parts[:-1]), parts[-1] or None) if len(parts) > 1 else ("".join(parts), None)


def _pipeline_of(model: Any) -> AspectSentimentPipeline:
    """It is kept from batch to batch, so that a topic is embedded once."""
    pipe = getattr(model, "_pipeline", None)
    if pipe is None or pipe.device != model.device:
        pipe = AspectSentimentPipeline(model, device=None if hasattr(model, "hf_device_map") else model.device)
        model._pipeline = pipe
    return pipe


def _verdicts(model: Any, input_ids: Tensor) -> Tensor:
    """`[batch, labels]` probabilities. Texts that are asked about alike share a call."""
    config = model.config
    pipe = _pipeline_of(model)
    items = [_text_and_pair(model.processor.tokenizer, ids) for ids in input_ids.tolist()]
    verdicts = []
    for arguments, alike in groupby(items, lambda item: classification_arguments(config, *item)):
        for results in pipe([text for text, _ in alike], **arguments):
            scores = verdict(about_the_pair(results), config.labels)
            verdicts.append([scores[label] for label in config.labels])
    return torch.tensor(verdicts, device=input_ids.device)


class SequenceClassification:
    """Gives one verdict for each text of a tokenizer's batch, or for its `text_pair`. It is for inference only."""

    def forward(self, input_ids: Tensor, **inputs: Any) -> Any:
        if "text_mask" in inputs:  # a batch of this package's own processor
            return super().forward(input_ids, **inputs)  # type: ignore[misc]
        if inputs.get("labels") is not None:
            raise ValueError("To train this model, load it with `AutoModel` and use `AspectSentimentTrainer`.")
        logits: Any = _verdicts(self, input_ids).clamp(min=LEAST_PROBABILITY).log()
        return SequenceClassifierOutput(logits=logits)


class AcltForSequenceClassification(SequenceClassification, AcltForAspectSentiment):
    """ACLT for `AutoModelForSequenceClassification`."""


class RilgnetForSequenceClassification(SequenceClassification, RilgnetForAspectSentiment):
    """RILGNet for `AutoModelForSequenceClassification`."""
