"""The part of `Analysis` that checks, teaches and measures."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..pipelines.topic_assigner import TopicAssigner
from ..reviews.options import ReadingOptions
from ..store.checks import Check
from ..store.database import Database
from ..tables.destinations import check_output
from ..tables.writing import Types, write_rows
from ..teaching.chat import Endpoint
from ..teaching.sheet import write_sheet
from . import checking
from .asking import CoderRun
from .checking import NO_CODEBOOK, Coded, model_to_check
from .coding import Coder
from .frames import accuracy_frame, sample_frame
from .listener import Listener
from .measuring import Accuracy, measure, shortfall
from .samples import sample_rows, take_codings, write_taken
from .tuning import Tuning, tune

CODER_REVIEWS = 300


class CheckingLoop:
    """A code is a pair of a topic, by its id or its name, and a label or `None`."""

    database: Database
    listener: Listener
    _coder: Coder

    def _assigner(self) -> TopicAssigner:
        if (assigner := self._coder.stored_assigner()) is None:
            raise ValueError(f"{self.database.name} {NO_CODEBOOK}")
        return assigner

    @property
    def labels(self) -> list[str]:
        with self.database.reading():
            return model_to_check(self.database).labels

    def sample(self, size: int = 100, *, random: int | None = None) -> Any:
        """A DataFrame of reviews to check, with our codes filled in. `teach` takes the rows that have `checked` set.

        `random` of them, by default three in five, are drawn at random, and the rest where a check teaches most.
        """
        with self.database.writing():
            return sample_frame(sample_rows(self.database, self._assigner(), size, random, keep_contacts=True))

    def write_sample(
        self,
        path: str | os.PathLike[str],
        size: int = 100,
        *,
        random: int | None = None,
        keep_contacts: bool = False,
        overwrite: bool = False,
    ) -> None:
        """Write `sample` as a workbook with dropdowns, or as a plain table."""
        output, assigner = Path(path), self._assigner()
        check_output(output, self.database.path, overwrite=overwrite)
        with self.database.writing():
            rows = sample_rows(self.database, assigner, size, random, keep_contacts)
        if output.suffix.lower() == ".xlsx":
            write_sheet(output, rows, assigner.topics, self.labels, overwrite)
        else:
            types: Types = {name: {int if name == "review" else str} for name in rows[0]}
            write_rows(output, types, rows, overwrite=overwrite)
        at_random = sum(row["drawn"] == "at random" for row in rows)
        self.listener.say(f"Wrote {output}: {len(rows):,} reviews to check, {at_random:,} of them drawn at random.")

    def teach(
        self,
        codes: Any = None,
        *,
        random: bool = False,
        coder: str | None = None,
        coder_model: str | None = None,
        size: int = CODER_REVIEWS,
        **reading: Any,
    ) -> None:
        """Store a person's codes as checks, learn from all checks, and code every review again.

        Args:
            codes: A checked sample or another coding: a file, a DataFrame, or rows of `text` or `review`, `topic` and
                `label`. No topic means that the text has none, and no label any.
            random: Says that the coded reviews are a random sample, so that they measure. What `sample` drew needs
                no such word.
            coder: The address of a chat server, with `coder_model`, or a model's Hub id. It is sent `size` reviews.
            reading: `text_column`, `sheet`, `encoding` and `delimiter`.
        """
        database, endpoint = self.database, None if coder is None else Endpoint(coder, coder_model)
        if coder is None and coder_model is not None:
            raise ValueError("`coder_model` needs the address of its server in `coder`.")
        if size < 1:
            raise ValueError(f"`size` must be at least 1, but is {size}.")
        with database.one_writer():
            self._assigner()
            if codes is not None:
                self._take(codes, ReadingOptions(**reading), random)
            elif self._coder.is_model_given:
                self._coder.use_model()
            if endpoint is None or codes is not None:
                self._coder.learn()
            if endpoint is not None:
                CoderRun(database, endpoint, self.listener).run(self._assigner(), size)
                self._coder.learn()

    def _take(self, codes: Any, options: ReadingOptions, is_random: bool) -> None:
        with self.database.reading():
            taken = take_codings(self.database, codes, options, is_random)
        model = self._coder.use_model() if taken.outside or self._coder.is_model_given else None
        with self.database.writing():
            write_taken(self.database, taken)
        for note in taken.notes:
            self.listener.say(note)
        if model is not None:
            self._coder.read_outside_texts(model)

    def learn(self) -> None:
        """Learn from the checks as they are now, and code every review again. The model is not loaded."""
        with self.database.one_writer():
            self._coder.learn()

    def tune(self, folder: str | os.PathLike[str]) -> Tuning:
        """Train the encoder on most of the checks. If it codes the others better, it is saved and used from now on."""
        with self.database.one_writer():
            return tune(self._coder, Path(folder))

    def measure(self, shares: bool = False) -> Accuracy:
        """What `accuracy` shows, as plain data. It is quick without the corrected `shares`, which count all reviews."""
        with self.database.reading():
            return measure(self.database, in_full=shares)

    def accuracy(self) -> Any:
        """A DataFrame of `topic`, `precision`, `recall`, `f1` and `checked`, whose first row is "all topics".

        Each figure has its 90% interval in `_low` and `_high`, as do the corrected `share` and `complaint_share`.
        A figure is missing where the random checks are too few, and `needed` is about how many more it takes.
        """
        self._assigner()
        with self.database.reading():
            accuracy = measure(self.database, in_full=True)
            frame = accuracy_frame(self.database, accuracy)
        for note in filter(None, [shortfall(accuracy), *accuracy.notes]):
            self.listener.say(note)
        return frame

    def to_check(self, count: int = 1, *, random: bool = True, skip: Iterable[int] = ()) -> list[Coded]:
        """The next reviews: at random, or else where a check teaches most. They come again until they are checked."""
        with self.database.writing():
            return checking.draw(self.database, None if random else self._assigner(), count, skip)

    def coded(self, review: int) -> Coded:
        with self.database.reading():
            return checking.coded(self.database, review)

    def check(self, review: int, codes: Iterable[Sequence[Any]]) -> Check | None:
        """Save all the codes of one review, and return the check that this replaces. `learn` then learns from it."""
        with self.database.writing():
            return checking.check(self.database, review, codes)

    def correct(self, review: int, old: Sequence[Any] | None, new: Sequence[Any] | None) -> Check | None:
        """Like `check`, but swap, remove or add one code, and keep the others. This makes no check random."""
        with self.database.writing():
            return checking.correct(self.database, review, old, new)

    def restore_check(self, review: int, previous: Sequence[Any] | None) -> None:
        """Take back `check` or `correct`, given what it returned."""
        with self.database.writing():
            checking.restore_check(self.database, review, previous)
