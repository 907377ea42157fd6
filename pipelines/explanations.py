"""Why a model gave its verdict, at the level of words."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from ..processing.processor import Row
from ..processing.words import Span, Word
from .inference import batches, calibrated
from .model_protocol import SentimentModel
from .results import Result
from .trees import decode_tree

EVIDENCE_WORDS = 5


def describe(text: str, word: Word, **fields: Any) -> Result:
    return {"word": text[word.start : word.end], "start": word.start, "end": word.end, **fields}


def word_membership(row: Row, words: list[Word]) -> Tensor:
    """`[words, tokens]`: 1 where a token of the row belongs to a word."""
    membership = torch.zeros(len(words), len(row.input_ids))
    for index, word in enumerate(words):
        membership[index, row.position(word.first) : row.position(word.stop)] = 1
    return membership


def _log_odds(logits: Tensor) -> Tensor:
    """For each label, its log-odds against the others together."""
    own = torch.eye(logits.shape[-1], dtype=torch.bool)
    return logits - logits[..., None, :].masked_fill(own, -torch.inf).logsumexp(dim=-1)


def _evidence(
    model: SentimentModel, row: Row, words: list[Word], logits: Tensor, size: int | None
) -> list[list[Result]]:
    """For each aspect, the words whose masking most lowers the odds of its label, with their shares of that loss."""
    tokenizer = model.processor.tokenizer
    blanks = tokenizer.mask_token_id, tokenizer.unk_token_id, tokenizer.pad_token_id, 0
    blank = next(token for token in blanks if token is not None)
    words = [word for word in words if word.is_content]
    variants = []
    for word in words:
        first, stop = row.position(word.first), row.position(word.stop)
        variants.append(replace(row, input_ids=row.input_ids[:first] + [blank] * (stop - first) + row.input_ids[stop:]))
    masked = torch.zeros(len(words), *logits.shape)
    for indices, batch in batches(model, variants, size):
        masked[indices] = model(**batch, return_dict=True).logits.float().cpu()
    losses = _log_odds(logits) - _log_odds(masked)

    evidence = []
    for slot, (start, end) in enumerate(row.spans):
        weighed = zip(losses[:, slot, logits[slot].argmax()].tolist(), words, strict=True)
        support = [(loss, word) for loss, word in weighed if loss > 0 and not (word.start < end and start < word.end)]
        total = sum(loss for loss, _ in support)
        strongest = sorted(support, reverse=True)[:EVIDENCE_WORDS]
        evidence.append([describe(row.tokens.text, word, weight=loss / total) for loss, word in strongest])
    return evidence


def _tree(output: Any, row: Row, words: list[Word], slot: int) -> Result:
    """ACLT's tree over words: a word's share of a parent is the mean over its tokens."""
    membership = word_membership(row, words)
    mean = membership / membership.sum(dim=1, keepdim=True)
    edges = membership @ output.edge_marginals[0, slot].cpu() @ mean.T
    roots = mean @ output.root_marginals[0, slot].cpu()
    heads = decode_tree(edges, roots)
    weights = [float(roots[child] if head is None else edges[head, child]) for child, head in enumerate(heads)]
    nodes = zip(words, heads, weights, strict=True)
    return {"tree": [describe(row.tokens.text, word, head=head, weight=weight) for word, head, weight in nodes]}


def _rounds(model: SentimentModel, output: Any, row: Row, words: list[Word], slot: int) -> Result:
    """RILGNet's word attention, its last round's correlations, and each round's verdict."""
    text = row.tokens.text
    attention = (word_membership(row, words) @ output.word_attention[0, slot].float().cpu()).tolist()
    scores, labels = calibrated(output.round_logits[0, slot], model).max(dim=1)
    guides = [None, *output.generated_sentences[0][slot]] if output.generated_sentences else [None] * len(scores)
    return {
        "attention": [describe(text, word, weight=weight) for word, weight in zip(words, attention, strict=True)],
        "correlations": [
            {"aspect": text[start:end], "start": start, "end": end, "weight": weight}
            for (start, end), weight in zip(row.spans, output.correlations[0, slot, -1].tolist(), strict=True)
        ],
        "rounds": [
            {"label": model.config.labels[label], "score": score, "generated": guide}
            for label, score, guide in zip(labels.tolist(), scores.tolist(), guides, strict=True)
        ],
    }


@torch.inference_mode()
def explain_request(
    model: SentimentModel, text: str, spans: Iterable[Span], batch_size: int | None = None, evidence: bool = True
) -> dict[Span, Result]:
    """The fields that `explain=True` adds for each judged span. They cover the window in which it was judged.

    The `evidence` words cost an encoder pass for each word, and the rest only one.
    """
    processor = model.processor
    explanations: dict[Span, Result] = {}
    for row in processor.rows(processor.tokenize([text])[0], list(spans)):
        batch = {name: tensor.to(model.device) for name, tensor in processor.collate([row]).items()}
        output = model(**batch, output_structure=True, return_dict=True)
        words = row.tokens.words_in(row.window.first, row.window.stop)
        found = _evidence(model, row, words, output.logits[0].float().cpu(), batch_size) if evidence else None
        for slot, span in enumerate(row.spans):
            explanations[span] = {} if found is None else {"evidence": found[slot]}
            if "edge_marginals" in output:
                explanations[span] |= _tree(output, row, words, slot)
            if "round_logits" in output:
                explanations[span] |= _rounds(model, output, row, words, slot)
    return explanations
