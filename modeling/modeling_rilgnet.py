"""RILGNet: recurrent inverse learning guidance (Li et al., COLING 2022). Equation numbers are the paper's."""

import os
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

from ..configuration.configuration_rilgnet import RilgnetConfig
from .guidance import RilgnetSentenceWriter, guidance_gradient, write_prompt
from .modeling_base import AspectSentimentModel, AspectSentimentOutput
from .span_pooling import span_means

DEFAULT_GENERATOR = "openai-community/gpt2"


@dataclass
class RilgnetOutput(AspectSentimentOutput):
    """Beside `AspectSentimentOutput`'s fields, whose `logits` are the last round's:

    Args:
        round_logits: `[batch, aspects, rounds, classes]`.
        word_attention: `[batch, aspects, tokens]`, equation 3.
        correlations: `[batch, aspects, rounds, aspects]`, equation 8.
        generated_sentences: Indexed `[row][aspect][round - 2]`: the sentence that guided that aspect in each round
            after the first. Only with guidance and `output_structure=True`.
    """

    round_logits: Tensor | None = None
    word_attention: Tensor | None = None
    correlations: Tensor | None = None
    generated_sentences: list[list[list[str]]] | None = None


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask[:, None], torch.finfo(scores.dtype).min).softmax(dim=2)


class RilgnetJointRepresentation(nn.Module):
    """Equations 1 to 4: each aspect attends over the words, and `j = Dense([sum_n alpha_n se_n ; AE])`."""

    def __init__(self, config: RilgnetConfig, width: int) -> None:
        super().__init__()
        self.bilinear = config.word_attention == "bilinear"
        # In the printed, linear score the aspect's half and the bias cancel in the softmax, so they have no weights.
        self.score = nn.Linear(width, width if self.bilinear else 1, bias=self.bilinear)
        self.dense = nn.Linear(2 * width, width)

    def forward(self, states: Tensor, text_mask: Tensor, aspects: Tensor) -> tuple[Tensor, Tensor]:
        if self.bilinear:
            scores = self.score(aspects) @ states.transpose(1, 2) * states.shape[2] ** -0.5
        else:
            scores = self.score(states).transpose(1, 2).expand(-1, aspects.shape[1], -1)
        attention = masked_softmax(scores, text_mask)
        return self.dense(torch.cat([attention @ states, aspects], dim=2)), attention


class RilgnetAspectCorrelation(nn.Module):
    """One round, equations 5 to 9. Aspects come in text order, with the padding last."""

    def __init__(self, width: int) -> None:
        super().__init__()
        if width % 2:
            raise ValueError(f"RILGNet's BiLSTM needs an encoder of even width, but this one has {width}.")
        self.guide = nn.Linear(width, width)
        self.lstm = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)

    def forward(self, joint: Tensor, memory: Tensor, gradient: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        inputs = (memory + torch.tanh(self.guide(gradient))).to(self.guide.weight.dtype)
        counts = present.sum(dim=1).clamp(min=1).cpu()
        with torch.autocast(inputs.device.type, enabled=False):
            packed, _ = self.lstm(pack_padded_sequence(inputs, counts, batch_first=True, enforce_sorted=False))
        memory, _ = pad_packed_sequence(packed, batch_first=True, total_length=joint.shape[1])
        return memory, masked_softmax(joint @ memory.transpose(1, 2), present)


class RilgnetGuide:
    """Inverse learning guidance for one batch. It re-encodes only the prompts that changed since the last round."""

    def __init__(self, model: "RilgnetForAspectSentiment", input_ids: Tensor, spans: Tensor, aspects: Tensor) -> None:
        self.model, self.aspects = model, aspects
        self.generated_joint = torch.zeros_like(aspects)
        self.prompts: dict[tuple[int, int], str] = {}
        decode = model.processor.tokenizer.decode
        self.terms = [
            [decode(ids[first:stop]) for first, stop in row if stop > first]
            for ids, row in zip(input_ids.tolist(), spans.tolist(), strict=True)
        ]
        self.sentences = [[""] * len(terms) for terms in self.terms]

    @torch.no_grad()
    def gradient(self, joint: Tensor, logits: Tensor) -> Tensor:
        config = self.model.config
        size, names = config.max_prompt_aspects, config.labels
        prompts = {}
        for row, (terms, labels) in enumerate(zip(self.terms, logits.argmax(dim=2).tolist(), strict=True)):
            opinions = [(term, names[label]) for term, label in zip(terms, labels, strict=False)]
            for slot in range(0, len(terms), size):
                prompts[row, slot] = write_prompt(opinions[slot : slot + size])
        if changed := {group: prompt for group, prompt in prompts.items() if prompt != self.prompts.get(group)}:
            self._read(list(changed), self.model.writer(list(changed.values())))
        self.prompts = prompts
        scale = joint.shape[2] / 2 if config.guidance_scale is None else config.guidance_scale
        return (scale * guidance_gradient(joint.float(), self.generated_joint.float())).to(joint.dtype)

    def _read(self, groups: list[tuple[int, int]], sentences: list[str]) -> None:
        """Compute `J_hat`. A generated sentence may lack the aspect, so the original text's `AE` stands in."""
        model, size = self.model, self.model.config.max_prompt_aspects
        batch = model.processor.collate(model.processor.phrase_rows(sentences))
        batch = {name: tensor.to(self.aspects.device) for name, tensor in batch.items()}
        states = model.encode(batch["input_ids"], batch["attention_mask"])
        aspects = self.aspects[[row for row, _ in groups]]
        joint, _ = model.joint_representation(states, batch["text_mask"], aspects)
        for index, (row, slot) in enumerate(groups):
            stop = min(slot + size, len(self.terms[row]))
            self.generated_joint[row, slot:stop] = joint[index, slot:stop]
            self.sentences[row][slot:stop] = [sentences[index]] * (stop - slot)


class RilgnetForAspectSentiment(AspectSentimentModel):
    """Judges the aspects of a text together, over several rounds.

    After each round a frozen language model writes a sentence from the predictions, and the difference between its
    representation and the real text's guides the next round.
    """

    config_class = RilgnetConfig

    def __init__(self, config: RilgnetConfig, encoder: Any = None, generator: Any = None) -> None:
        super().__init__(config, encoder)
        self.joint_representation = RilgnetJointRepresentation(config, self.width)
        self.correlation = RilgnetAspectCorrelation(self.width)
        if not config.uses_generator:
            config.generator_config = None
            self._keys_to_ignore_on_load_unexpected = [r"^writer\."]
        self.writer: Any = RilgnetSentenceWriter(config, generator) if config.uses_generator else None
        self.post_init()

    @classmethod
    def from_encoder(
        cls, encoder: str | os.PathLike[str], generator: str | os.PathLike[str] = DEFAULT_GENERATOR, **settings: Any
    ) -> Any:
        """A model to train, around a pretrained encoder and a `generator` that is already fine-tuned on prompts."""
        if not RilgnetConfig(**settings).uses_generator:
            return super().from_encoder(encoder, **settings)
        writer = AutoModelForCausalLM.from_pretrained(generator, dtype=torch.float32)
        backbone = AutoModel.from_pretrained(encoder, dtype=torch.float32)
        settings["generator_config"] = writer.config
        model = cls._around(backbone, AutoTokenizer.from_pretrained(encoder), settings, generator=writer)
        model.writer.tokenizer = AutoTokenizer.from_pretrained(generator)
        return model

    def classify(
        self, states: Tensor, input_ids: Tensor, text_mask: Tensor, aspect_spans: Tensor, output_structure: bool = False
    ) -> RilgnetOutput:
        length = states.shape[1]
        starts, stops = aspect_spans.unbind(dim=2)
        order = torch.where(stops > starts, starts * length + stops, length * (length + 1)).argsort(dim=1, stable=True)
        rows = torch.arange(len(order), device=order.device)[:, None]
        spans = aspect_spans[rows, order]
        present = spans[..., 1] > spans[..., 0]

        aspects = span_means(states, spans)
        joint, attention = self.joint_representation(states, text_mask, aspects)
        guide = self.writer and RilgnetGuide(self, input_ids, spans, aspects.detach())
        memory, gradient, refined = joint, torch.zeros_like(joint), None
        logits, correlations, sentences = [], [], []
        for _ in range(self.config.num_rounds):
            if guide and refined is not None:
                gradient = guide.gradient(joint, self.classifier(refined))  # dropout would only flip prompts
                sentences.append([list(row) for row in guide.sentences])
            memory, correlation = self.correlation(joint, memory, gradient, present)
            refined = joint + correlation @ memory  # equations 9 and 10
            logits.append(self.classifier(self.dropout(refined)))
            correlations.append(correlation)

        back = order.argsort(dim=1)  # from text order to the order that was asked
        round_logits = torch.stack(logits, dim=2)[rows, back]
        by_round = torch.stack(correlations, dim=2)[rows, back]
        generated = None
        if sentences and output_structure:
            generated = [
                [[written[row][slot] for written in sentences if slot < len(written[row])] for slot in slots]
                for row, slots in enumerate(back.tolist())
            ]
        return RilgnetOutput(
            logits=round_logits[:, :, -1],
            round_logits=round_logits,
            word_attention=attention[rows, back],
            correlations=by_round.gather(3, back[:, None, None].expand_as(by_round)),
            generated_sentences=generated,
        )

    def sentiment_loss(self, output: RilgnetOutput, labels: Tensor, soft_labels: Tensor | None) -> Tensor:
        """Equation 13: the mean over rounds."""
        assert output.round_logits is not None
        loss = super().sentiment_loss
        rounds = output.round_logits.unbind(dim=2)
        return torch.stack([loss(RilgnetOutput(logits=logits), labels, soft_labels) for logits in rounds]).mean()
