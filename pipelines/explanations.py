"""Why a model gave its verdict, at the level of words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from ..modeling.torch_network import TorchNetwork
from ..processing.rows import Row, pair_spans
from ..processing.words import Pair, Span, Word, overlaps
from .inference import batches, encode, placed_batch
from .result_fields import Result, WeightedWord
from .trees import decode_tree

EVIDENCE_WORDS = 5


def describe(text: str, word: Word, **fields: Any) -> Any:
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


def _pair_logits(model: Any, rows: list[Row], batch_size: int | None) -> Tensor:
    """`[rows, pairs, classes]` for variants of one row. An aspect without an opinion is judged as a whole."""
    row, logits = rows[0], torch.zeros(len(rows), len(rows[0].pairs), len(model.config.labels))
    network: Any = TorchNetwork(model)
    asked = network.place(pair_spans([row]))
    for indices in batches(rows, network, batch_size):
        batch = placed_batch(model.processor, network, [rows[index] for index in indices])
        states, text_mask = encode(network, batch), batch["text_mask"]
        of_aspects = model.classify(states, batch["input_ids"], text_mask, batch["aspect_spans"]).logits
        if model.config.opinions:
            of_pairs = model.read_pairs(states, text_mask, asked.expand(len(indices), -1, -1, -1)).logits
        for slot, (aspect, opinion) in enumerate(row.pairs):
            own = of_aspects[:, row.spans.index(aspect)] if aspect and not opinion else of_pairs[:, slot]
            logits[indices, slot] = own.float().cpu()
    return logits


def _evidence(model: Any, row: Row, words: list[Word], batch_size: int | None) -> list[list[WeightedWord]]:
    """For each pair, the words whose masking most lowers the odds of its label, with their shares of that loss."""
    tokenizer = model.processor.tokenizer
    blanks = tokenizer.mask_token_id, tokenizer.unk_token_id, tokenizer.pad_token_id, 0
    blank = next(token for token in blanks if token is not None)
    words = [word for word in words if word.is_content]
    variants = []
    for word in words:
        first, stop = row.position(word.first), row.position(word.stop)
        variants.append(replace(row, input_ids=row.input_ids[:first] + [blank] * (stop - first) + row.input_ids[stop:]))
    judged = _pair_logits(model, [row, *variants], batch_size)
    logits, losses = judged[0], _log_odds(judged[0]) - _log_odds(judged[1:])

    evidence = []
    for slot, (aspect, _) in enumerate(row.pairs):
        weighed = zip(losses[:, slot, logits[slot].argmax()].tolist(), words, strict=True)
        support = [(loss, word) for loss, word in weighed if loss > 0 and not overlaps(word[:2], aspect)]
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


def _rounds(model: Any, output: Any, row: Row, words: list[Word], slot: int) -> Result:
    """RILGNet's word attention, its last round's correlations, and each round's verdict."""
    text = row.tokens.text
    attention = (word_membership(row, words) @ output.word_attention[0, slot].float().cpu()).tolist()
    scores, labels = (output.round_logits[0, slot].float() / model.config.temperature).softmax(dim=1).max(dim=1)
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


def _structures(model: Any, row: Row, words: list[Word]) -> dict[Span, Result]:
    """What the architecture's own layers made of the aspects of `row.pairs`."""
    batch = {name: tensor.to(model.device) for name, tensor in model.processor.collate([row]).items()}
    output = model(**batch, output_structure=True, return_dict=True)
    slots = {aspect: row.spans.index(aspect) for aspect, _ in row.pairs if aspect}
    if "edge_marginals" in output:
        return {span: _tree(output, row, words, slot) for span, slot in slots.items()}
    has_rounds = "round_logits" in output
    return {span: _rounds(model, output, row, words, slot) if has_rounds else {} for span, slot in slots.items()}


@torch.inference_mode()
def explain_request(
    model: Any,
    text: str,
    pairs: Sequence[Pair],
    batch_size: int | None = None,
    evidence: bool = True,
    beside: Sequence[Span] = (),
    question: str | None = None,
) -> dict[Pair, Result]:
    """The fields that `explain=True` adds for each judged pair. They cover the window in which it was judged.

    The `evidence` words cost an encoder pass for each word, and the rest only one. The aspects `beside` were judged
    together with these, and are not explained.
    """
    processor, waiting = model.processor, sorted(pairs, key=lambda pair: pair[0] or pair[1] or (), reverse=True)
    aspects, unnamed = (
        sorted({*beside, *(aspect for aspect, _ in pairs if aspect)}),
        any(not aspect for aspect, _ in pairs),
    )
    explanations: dict[Pair, Result] = {}
    for row in processor.rows(processor.tokenize([text], [question])[0], aspects, keep_empty=unnamed):
        while waiting and row.owns(waiting[-1]) and waiting[-1][0] in (None, *row.spans):
            row.pairs.append(waiting.pop())
        if row.pairs:
            words = row.tokens.words_in(row.window.first, row.window.stop)
            structures = _structures(model, row, words)
            found = _evidence(model, row, words, batch_size) if evidence else None
            for slot, pair in enumerate(row.pairs):
                explanations[pair] = {} if found is None else {"evidence": found[slot]}
                if aspect := pair[0]:
                    explanations[pair].update(structures[aspect])
    return explanations
