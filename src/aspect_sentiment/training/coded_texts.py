"""Tuning a trained model on a few hundred texts that a team has coded as wholes."""

import copy
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from transformers import PrinterCallback, TrainerCallback

from ..corpora.opinions import make_opinion
from ..corpora.records import Record, make_record, opinions_of, pair_of
from ..evaluation.outcomes import label_keys
from ..pipelines.topic_rules import OVERALL
from ..processing.topic_requests import Topics, described, senses
from ..processing.words import WHOLE_TEXT
from .arguments import AspectSentimentTrainingArguments
from .distillation import Teacher
from .trainer import AspectSentimentTrainer

EPOCHS = 3  # each has a text twice: with the topics' names, and with their descriptions
LONGEST_TEXT = 384  # tokens. Nothing says where in a text its codes are, so one teaches them only if it fits whole


class CodedText(NamedTuple):
    """`asked` are the topics that it could have been given."""

    text: str
    question: str | None
    codes: list[tuple[str, str | None]]
    asked: list[str]


class _Progress(TrainerCallback):
    def __init__(self, advance: Any) -> None:
        self.advance, self.done = advance, 0

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        percent = 100 * state.global_step // state.max_steps
        self.advance(percent - self.done)
        self.done = percent


def _records(model: Any, texts: Sequence[CodedText], topics: Topics) -> Iterator[Record]:
    """The model marks the words itself, so that it goes on finding what it found before."""
    teacher = Teacher(model, label_keys(model.config), weight=1, temperature=1, opinions=True)
    marked = teacher.label([make_record(each.text, []) | {"question": each.question} for each in texts])
    read = {name: senses(name, topic)[0] for name, topic in topics.items()}
    names = {name: phrase for name, (phrase, _) in read.items()}
    in_full = {
        name: described(phrase, t.description) if t.description else phrase for name, (phrase, t) in read.items()
    }
    for phrases in (names, in_full):
        for record, coded in zip(marked, texts, strict=True):
            codes = [make_opinion(WHOLE_TEXT, label) | {"topic": phrases[topic]} for topic, label in coded.codes]
            in_words = [each for each in opinions_of(record) if pair_of(each) != WHOLE_TEXT]
            opinions = in_words + (codes or [make_opinion(WHOLE_TEXT, None)])
            yield record | {"opinions": opinions, "topics": [*(phrases[name] for name in coded.asked), OVERALL]}


def tuned_copy(model: Any, texts: Sequence[CodedText], topics: Topics, advance: Any) -> Any:
    """`advance` is called with each further per cent that is done."""
    records, tuned = list(_records(model, texts, topics)), copy.deepcopy(model).float()
    usual = tuned.config.max_length
    positions = getattr(tuned.config.encoder_config, "max_position_embeddings", usual)
    tuned.config.max_length = max(usual, min(LONGEST_TEXT, positions - 2))
    with tempfile.TemporaryDirectory() as scratch:
        arguments = AspectSentimentTrainingArguments(
            scratch,
            num_train_epochs=EPOCHS,
            eval_strategy="no",
            save_strategy="no",
            logging_strategy="no",
            partial_labels=False,
            disable_tqdm=True,
            use_cpu=model.device.type == "cpu",
        )
        trainer = AspectSentimentTrainer(tuned, arguments, train_dataset=records, callbacks=[_Progress(advance)])
        trainer.remove_callback(PrinterCallback)
        trainer.train()
    tuned.config.max_length = usual
    return tuned.eval()
