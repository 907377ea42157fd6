"""The slower way to teach: training the encoder itself, which is kept only if it codes held-out checks better."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..pipelines.topic_assigner import TopicAssigner
from ..reviews.records import Text
from ..store.checks import Check, read_checks, stop_measuring
from ..store.codebook import read_codebook, topics_of
from ..store.lessons import outside_text, read_outside_texts
from ..store.reviews import read_stored
from ..teaching.estimates import LEAST_CHECKS, tally
from ..teaching.examples import Examples, Flags
from ..teaching.fitting import fit
from .analyser import Analyser
from .checking import model_to_check
from .coding import Coder
from .learning import CodeGrid, stored_examples, text_candidates

LEAST_EXAMPLES = 100
HELD_SHARE = 0.25  # of a person's checks


class Tuning(NamedTuple):
    """The F1 of both models on `held_out` checks, each after learning from all the others."""

    before: float
    after: float
    held_out: int
    is_kept: bool


def _held_out(checks: Sequence[Check]) -> Flags:
    """A part of a person's checks, the random ones first, as only those held out can measure afterwards."""
    own = [place for place in np.random.default_rng(0).permutation(len(checks)) if checks[place].coder is None]
    if len(checks) < LEAST_EXAMPLES or len(own) < LEAST_CHECKS:
        raise ValueError(
            f"Tuning needs {LEAST_EXAMPLES} coded reviews, {LEAST_CHECKS} of them by a person. "
            f"There are {len(checks):,}, and {len(own):,} by a person."
        )
    own.sort(key=lambda place: not checks[place].is_random)
    return np.isin(np.arange(len(checks)), own[: max(LEAST_CHECKS, int(HELD_SHARE * len(own)))])


def _f1(examples: Examples, assigner: TopicAssigner, is_held: Flags) -> float:
    from ..evaluation.metrics import f1  # its module loads `evaluate`, which teaching does without

    taught = assigner.with_lessons(fit(examples, assigner, is_held))
    ours = examples.candidates.of(is_held).codes(taught, examples.codes.shape)
    is_asked = examples.weights[is_held] > 0
    hits, given, right = (int(each[is_asked].sum()) for each in tally(ours[is_held], examples.codes[is_held]))
    return f1(hits, given, right)


def _as_read_by(analyser: Analyser, reviews: Sequence[Sequence[Text]], examples: Examples) -> Examples:
    width = examples.candidates.vectors.shape[1]
    judged = analyser.judge(text for texts in reviews for text in texts)
    found = [outside_text(Check((), ()), (judgement for _, judgement in own), width) for own in judged]
    owners = [place for place, texts in enumerate(reviews) for _ in texts]
    return replace(examples, candidates=text_candidates(found, owners))


def _check_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} exists already. Name a new folder for the tuned model.")


def tune(coder: Coder, folder: Path) -> Tuning:
    from ..training.coded_texts import CodedText, tuned_copy

    _check_folder(folder)
    database, analyser = coder.database, coder.analyser
    with database.reading():
        codebook, outside = read_codebook(database), read_outside_texts(database, model_to_check(database))
        checks = [*read_checks(database).values(), *(each.check for each in outside.values())]
    is_held, model = _held_out(checks), coder.use_model()
    start = analyser.torch_model()
    if hasattr(start.encoder, "files"):
        raise ValueError("An ONNX export cannot be tuned. Analyse the reviews with its own model.")
    with database.reading():
        grid = CodeGrid(database, model, codebook)
        numbers, examples = stored_examples(database, model, grid)
        reviews = [review.texts for _, _, review in read_stored(database, "id IN (SELECT review FROM checks)")]
    reviews += [(Text("text", None, text, text),) for text in outside]
    names = {topic.id: topic.name for topic in codebook}
    coded = [
        CodedText(
            text="\n".join(text.own_words for text in reviews[place]),
            question=reviews[place][0].question if len(reviews[place]) == 1 else None,
            codes=[(names[topic], label) for topic, label in grid.codes(examples.codes[place])],
            asked=[topic.name for topic, weight in zip(codebook, examples.weights[place], strict=True) if weight],
        )
        for place in np.flatnonzero(~is_held)
    ]
    with coder.listener.progress("Tuning", 100) as advance:
        tuned = tuned_copy(start, coded, topics_of(codebook), advance)
    current, candidate = coder.stored_assigner(learnt=False), Analyser(tuned, analyser.arguments)
    assert current is not None
    assigner = TopicAssigner(topics_of(codebook), candidate.embed, current.rule)
    before, after = _f1(examples, current, is_held), _f1(_as_read_by(candidate, reviews, examples), assigner, is_held)
    outcome = Tuning(before, after, int(is_held.sum()), after > before)
    figures = f"On {outcome.held_out:,} held-out checks, F1 is {after:.0%} with tuning and {before:.0%} without."
    if not outcome.is_kept:
        coder.listener.say(f"{figures} The tuned model was not kept.")
        return outcome
    tuned.save_pretrained(folder)
    coder.listener.say(
        f"{figures} The analysis now uses the model in {folder}. The checks that it was trained on no longer measure."
    )
    with database.writing():
        stop_measuring(database, np.array(numbers)[~is_held[: len(numbers)]].tolist())
    coder.analyser = Analyser(str(folder), analyser.arguments, analyser.device)
    coder.use_model()
    return outcome
