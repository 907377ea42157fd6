"""Distilling a model into a stock token classifier.

A linear layer on the model's encoder cannot do what its heads do, and training the whole encoder takes too long. So
the student is that encoder, frozen, under one more of its own layers. That layer starts as the identity, and the
classifier as the model's tagger, so only the labels and the inner pieces of words are left to learn.
"""

import copy
import random
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModelForTokenClassification, get_linear_schedule_with_warmup

from ..modeling.cpu_kernels import fast_products
from ..modeling.span_pooling import span_mask
from ..pipelines.batching import batches_by_length
from ..processing.rows import Row, aspect_spans
from ..processing.tagging import BEGIN, INSIDE, OUTSIDE, decode_tags

ENCODERS = ("bert", "mpnet", "roberta", "xlm-roberta")
EPOCHS = 2
BATCH_ROWS = 24
LAYER_RATE, CLASSIFIER_RATE = 0.27, 0.4  # divided by the width
WHOLENESS = 3.0  # the weight of the loss for cutting an aspect in two
MISSPELT_SHARE = 0.08  # of the longer words
LABELLED_FROM = 0.1  # the probability of being an aspect from which words get a label to learn
SHARPNESS = 3.0  # the stock pipeline takes the likeliest of all tags, so doubt must not split an aspect's share


class Lesson(NamedTuple):
    """A batch as the frozen layers leave it, and what the teacher says of each token. Zeros teach nothing."""

    states: Tensor  # `[batch, tokens, width]`
    attention_mask: Tensor
    tags: Tensor  # `[batch, tokens, 3]`
    labels: Tensor  # `[batch, tokens, labels]`


def tag_names(labels: Sequence[str]) -> list[str]:
    return ["O", *(f"{prefix}-{label}" for prefix in "BI" for label in labels)]


def _reset(norm: nn.LayerNorm) -> None:
    nn.init.ones_(norm.weight)
    nn.init.zeros_(norm.bias)


def _add_identity_layer(layers: nn.ModuleList) -> None:
    """The last norm's scale and shift move up to the new layer, and normalising twice more changes nothing."""
    last: Any = layers[-1]
    layer = copy.deepcopy(last)
    _reset(last.output.LayerNorm)
    attention = layer.attention
    is_mpnet = hasattr(attention, "attn")
    _reset(attention.LayerNorm if is_mpnet else attention.output.LayerNorm)
    for dense in (attention.attn.o if is_mpnet else attention.output.dense, layer.output.dense):
        nn.init.zeros_(dense.weight)
        nn.init.zeros_(dense.bias)
    layers.append(layer)


@torch.no_grad()
def new_student(teacher: Any) -> Any:
    config, names = copy.deepcopy(teacher.encoder.config), tag_names(teacher.config.labels)
    config.id2label, config.label2id = dict(enumerate(names)), {name: index for index, name in enumerate(names)}
    student: Any = AutoModelForTokenClassification.from_config(config)
    student.base_model.load_state_dict(teacher.encoder.state_dict())
    _add_identity_layer(student.base_model.encoder.layer)
    student.config.num_hidden_layers += 1
    count = len(teacher.config.labels)
    tags = [OUTSIDE] + [BEGIN] * count + [INSIDE] * count
    student.classifier.weight.copy_(teacher.tagger.weight[tags])
    student.classifier.bias.copy_(teacher.tagger.bias[tags])
    return student.eval()


def _with_layers(stack: Any, layers: Any) -> Any:
    """An encoder's stack of layers, as if it had only these."""
    part = copy.copy(stack)
    part._modules = stack._modules | {"layer": layers}
    return part


def _sharpened(probabilities: Tensor) -> Tensor:
    return nn.functional.normalize(probabilities**SHARPNESS, p=1, dim=-1)


def _tag_targets(row: Row, probabilities: Tensor) -> Tensor:
    """The tagger speaks for a word at its first token. The stock pipeline needs the other tokens to go on with it."""
    inside = probabilities[:, BEGIN] + probabilities[:, INSIDE]
    is_aspect = _sharpened(torch.stack([inside, 1 - inside], dim=1))[:, 0]
    begins = _sharpened(probabilities[:, [BEGIN, INSIDE]])[:, 0]
    source, is_first = list(range(len(probabilities))), torch.zeros(len(probabilities))
    for word in row.tokens.words_in(row.window.first, row.window.stop):
        first, stop = row.position(word.first), row.position(word.stop)
        source[first:stop] = [first] * (stop - first)
        is_first[first] = 1
    is_aspect, begins = is_aspect[source], begins * is_first
    return torch.stack([1 - is_aspect, is_aspect * begins, is_aspect * (1 - begins)], dim=1)


@torch.no_grad()
def _lessons(teacher: Any, student: Any, texts: Sequence[str]) -> Iterator[Lesson]:
    processor, stack = teacher.processor, student.base_model.encoder
    frozen = copy.copy(student.base_model)
    frozen._modules = frozen._modules | {"encoder": _with_layers(stack, stack.layer[:-1])}
    last_norm = stack.layer[-1].output.LayerNorm
    rows = [row for tokens in processor.tokenize(texts) for row in processor.rows(tokens, [], keep_empty=True)]
    for indices in batches_by_length([len(row.input_ids) for row in rows], "cpu", BATCH_ROWS):
        members = [rows[index] for index in indices]
        batch = processor.collate(members)
        with fast_products(teacher.device):
            below = frozen(input_ids=batch["input_ids"], attention_mask=batch["attention_mask"]).last_hidden_state
        states = below * last_norm.weight + last_norm.bias
        probabilities = teacher.tag(states).softmax(dim=2)
        for row, own in zip(members, probabilities.tolist(), strict=True):
            row.spans = decode_tags(row.tokens, row.window, own[row.text_positions], LABELLED_FROM)
        spans = torch.from_numpy(aspect_spans(members))
        logits = teacher.classify(states, batch["input_ids"], batch["text_mask"], spans).logits
        verdicts = _sharpened((logits / teacher.config.temperature).softmax(dim=2))
        labels = span_mask(spans, states.shape[1]).float().transpose(1, 2) @ verdicts
        tags = torch.stack([_tag_targets(row, own) for row, own in zip(members, probabilities, strict=True)])
        yield Lesson(below.half(), batch["attention_mask"], tags * batch["text_mask"][..., None], labels)


def _loss(logits: Tensor, lesson: Lesson) -> Tensor:
    """Cross-entropy of the tag, and of the label given that the token is in an aspect."""
    in_aspect = logits[..., 1:].unflatten(2, (2, -1))
    # The stock pipeline takes the likeliest of all outputs, so a tag has to win with its best label alone.
    tags = torch.cat([logits[..., :1], in_aspect.amax(dim=3)], dim=2).log_softmax(dim=2)
    labels = in_aspect.logsumexp(dim=2).log_softmax(dim=2)
    cross_entropy = -(tags * lesson.tags).sum() - (labels * lesson.labels).sum()
    # A change of label cuts an aspect in two, and so does a change of mind within a word.
    goes_on, is_piece = (
        lesson.tags[:, 1:, INSIDE],
        (lesson.tags[:, 1:, BEGIN] == 0) & (lesson.tags[:, 1:].sum(dim=2) > 0),
    )
    label_changes = labels.exp().diff(dim=1).abs().sum(dim=2) * goes_on
    tag_changes = tags[..., OUTSIDE].exp().diff(dim=1).abs() * is_piece
    return (cross_entropy + WHOLENESS * (label_changes + tag_changes).sum()) / BATCH_ROWS


def _fit(student: Any, lessons: Sequence[Lesson]) -> None:
    stack = student.base_model.encoder
    top = _with_layers(stack, stack.layer[-1:])
    width, has_bf16 = student.config.hidden_size, bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    groups = [
        {"params": list(top.layer.parameters()), "lr": LAYER_RATE / width},
        {"params": list(student.classifier.parameters()), "lr": CLASSIFIER_RATE / width},
    ]
    optimizer, steps = torch.optim.AdamW(groups, weight_decay=0, fused=True), EPOCHS * len(lessons)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 20, steps)
    order = random.Random(0)
    for _ in range(EPOCHS):
        for lesson in order.sample(lessons, len(lessons)):
            padding = (1 - lesson.attention_mask[:, None, None]) * torch.finfo(torch.float32).min
            with torch.autocast("cpu", torch.bfloat16, enabled=has_bf16):
                logits = student.classifier(top(lesson.states.float(), attention_mask=padding)[0])
            optimizer.zero_grad()
            _loss(logits.float(), lesson).backward()
            optimizer.step()
            schedule.step()


def _misspelt(texts: Sequence[str]) -> list[str]:
    """A word that lacks a letter falls into pieces, as rare words do, and the student has to keep those together."""
    chance = random.Random(0)

    def slip(match: re.Match[str]) -> str:
        word, place = match[0], chance.randrange(2, len(match[0]) - 1)
        return word[:place] + word[place + 1 :] if chance.random() < MISSPELT_SHARE else word

    return [re.sub(r"\w{6,}", slip, text) for text in texts]


def learn(teacher: Any, student: Any, texts: Sequence[str]) -> None:
    """Teach a `new_student` what `teacher`, in float32 on the CPU, finds in `texts`."""
    _fit(student, list(_lessons(teacher.eval(), student, _misspelt(texts))))


def learnt_weights(student: Any) -> dict[str, Tensor]:
    """All that `learn` changes."""
    top = f"{student.base_model_prefix}.encoder.layer.{student.config.num_hidden_layers - 1}."
    return {name: weight for name, weight in student.state_dict().items() if name.startswith((top, "classifier."))}
