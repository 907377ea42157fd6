"""`Analysis`: reviews that a model has read once, and all that can be asked of them afterwards."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from ..processing.text_requests import as_aspect_list
from ..processing.topic_requests import Topics, plain_topics
from ..report.contents import ReportOptions
from ..report.grouping import read_groups
from ..report.writing import REPORT_SUFFIXES, check_options, page_html, summary_html, write_report
from ..reviews.options import ReadingOptions
from ..reviews.sources import split_sources
from ..store.codebook import read_codebook
from ..store.database import Database
from ..store.findings import current_model
from ..store.lessons import taught_topics
from ..store.reviews import Layout, count_reviews, read_layout, remove_review, was_removed
from ..tables.destinations import check_output, reserved
from ..tables.writing import cell_text
from ..topics.files import as_topics
from ..topics.proposal import Proposal, TooFewOpinions
from .additions import Preview, preview_addition
from .analyser import Analyser
from .codebook import Codebook
from .coding import Coder
from .contents import group_columns, stored_contents
from .exports import Incoming, read_exports
from .frames import code_frame, finding_frame, review_frame
from .listener import Listener
from .loop import CheckingLoop
from .matching import Added
from .undoing import Extent, cut_back, extent_of

PathLike = str | os.PathLike[str]


class Analysis(CheckingLoop):
    """Make one with `analyse`, or open a stored one with `Analysis.open`. Every change is saved at once."""

    def __init__(self, database: Database, analyser: Analyser, listener: Listener | None = None) -> None:
        self.database, self.listener = database, listener or Listener()
        self._coder = Coder(database, analyser, self.listener)
        self.codebook = Codebook(self._coder)

    @classmethod
    def open(
        cls, path: PathLike, model: Any = None, *, device: str | None = None, listener: Listener | None = None
    ) -> Self:
        """Open a stored analysis. Its own model, or else `model`, is loaded only for new reviews or new phrases."""
        return cls(Database(Path(path)), Analyser(model, device=device), listener)

    def add(self, source: Any, **reading: Any) -> Added:
        """Add what `analyse` takes. Only new reviews are encoded, and columns are matched by name."""
        return self.update(source, options=ReadingOptions(**reading))

    def preview(self, source: Any, **reading: Any) -> Preview:
        """How `add` would read one source, and how many of its reviews are new. Nothing changes."""
        return preview_addition(self.database, source, ReadingOptions(**reading))

    def extent(self) -> Extent:
        """How far adding has got, as plain JSON, for `cut_back`."""
        with self.database.reading():
            return extent_of(self.database)

    def cut_back(self, extent: Extent) -> None:
        """Take back the reviews that were added since, and what their exports changed in the others."""
        with self.database.one_writer():
            cut_back(self._coder, extent)

    def set_topics(self, topics: Any) -> None:
        """Replace the codebook by what the pipeline takes as `topics`, or by a file's. No review is encoded again."""
        self.update(topics=as_topics(topics))

    def update(
        self,
        source: Any = None,
        topics: Topics | None = None,
        options: ReadingOptions | None = None,
        find_topics: bool = True,
        check: Callable[[Layout], None] | None = None,
    ) -> Added:
        """Set topics and add reviews, after checking both. An analysis that has never had topics finds its own.

        `check` sees the columns before the model runs, and may refuse them.
        """
        database = self.database
        with database.one_writer():
            with database.reading():
                layout = read_layout(database)
            sources = [] if source is None else split_sources(source)
            exports = read_exports(sources, options or ReadingOptions(), layout)
            if check:
                check(exports[-1].layout if exports else layout)
            if exports:
                database.check()
            if topics is not None:
                self._coder.check_lessons(topics)
                self.codebook.replace(topics)
                self._coder.adopt_lessons(topics)
            elif self._coder.is_model_given:
                self._coder.use_model()
            added = list(map(self._add, exports))
            if find_topics:
                self._find_topics()
        return Added(*map(sum, zip(*added, strict=True)))

    def _add(self, incoming: Incoming) -> Added:
        if incoming.table.columns != ["text"]:
            for line in incoming.table.reading.lines():
                self.listener.say(line)
        return self._coder.add(incoming)

    def _find_topics(self) -> None:
        with self.database.reading():
            model, has_topics = current_model(self.database), self.database.value("SELECT count(*) FROM topics")
        if has_topics or model is None or model.topic_rule is None or model.arguments.get("aspects"):
            return
        try:
            topics = self.propose_topics().topics
        except TooFewOpinions as error:
            self.listener.say(f"{error} Results are listed by aspect.")
            return
        self.codebook.replace(topics)
        self.listener.say(f"Found {len(topics)} topics: {', '.join(topics)}. Give your own with `topics`.")

    def propose_topics(self) -> Proposal:
        """Topics that would suit the reviews, found in their stored vectors. The codebook stays as it is."""
        return self.codebook.propose()

    def remove(self, keys: Any) -> int:
        """Remove reviews wholly, by one key or several, and return how many. No later export brings them back."""
        database = self.database
        listed = keys if isinstance(keys, Iterable) and not isinstance(keys, str) else [keys]
        wanted = list(dict.fromkeys(cell_text(key).strip() for key in listed))
        with database.one_writer():
            database.check()
            with database.writing():
                if read_layout(database).key_column is None:
                    raise ValueError(f"{database.name} has no keys. Add an export again, with a `key_column`.")
                waiting = [key for key in wanted if not was_removed(database, key)]
                if unknown := [key for key in waiting if not remove_review(database, key)]:
                    raise ValueError(f"No review has the key {unknown[0]!r:.60}, so none was removed.")
                if database.value("SELECT count(*) FROM lessons WHERE NOT is_given"):
                    self._coder.learn()  # their checks are gone, and so is what those taught
            database.compact()
        return len(waiting)

    @property
    def topics(self) -> dict[str, dict[str, Any]] | None:
        """The codebook with what it was taught, as plain JSON, which the pipeline and the server take."""
        with self.database.reading():
            model, codebook = current_model(self.database), read_codebook(self.database)
            return plain_topics(taught_topics(self.database, model, codebook)) if model and codebook else None

    def reviews(self) -> Any:
        """A DataFrame of `review`, `text`, `rating`, `date` and the user's columns."""
        with self.database.reading():
            return review_frame(self.database)

    def findings(self) -> Any:
        """A DataFrame of `review` and the fields of the pipeline's results."""
        with self.database.reading():
            return finding_frame(self.database, self._coder.stored_assigner())

    def codes(self) -> Any:
        """A DataFrame with a row for each distinct `review`, `topic`, `parent` and `label`."""
        with self.database.reading():
            return code_frame(self.database)

    def report(
        self,
        path: PathLike,
        *,
        title: str | None = None,
        by: str | Sequence[str] = (),
        groups: PathLike | Mapping[str, str] | None = None,
        compare: Sequence[str] = (),
        keep_contacts: bool = False,
        overwrite: bool = False,
    ) -> None:
        """Write a report in the format of the path's suffix. With `groups` it lists aspects, and not topics."""
        output, database = Path(path), self.database
        check_output(output, database.path, suffixes=REPORT_SUFFIXES, overwrite=overwrite)
        terms = read_groups(Path(groups)) if isinstance(groups, str | os.PathLike) else groups or {}
        title = title or (database.path.stem if database.path else ReportOptions.title)
        options = ReportOptions(title, [by] if isinstance(by, str) else by, terms, compare, keep_contacts)
        with database.reading():
            check_options(group_columns(read_layout(database)), options)
            notes = write_report(stored_contents(database, bool(terms)), output, options, overwrite=overwrite)
        for note in notes:
            self.listener.say(note)

    def report_html(self) -> str:
        """The page that `report` writes by default."""
        database = self.database
        options = ReportOptions(database.path.stem) if database.path else ReportOptions()
        with database.reading():
            return page_html(stored_contents(database), options)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        with self.database.reading():
            return count_reviews(self.database)

    def _repr_html_(self) -> str | None:
        """In a notebook, the report's summary."""
        with self.database.reading():
            return summary_html(stored_contents(self.database), ReportOptions()) if len(self) else None

    def __repr__(self) -> str:
        place = self.database.path or "memory"
        return f"<Analysis of {len(self):,} reviews and {len(self.topics or ())} topics in {place}>"


def analyse(
    source: Any,
    topics: Any = None,
    model: Any = None,
    store: PathLike | None = None,
    *,
    aspects: Any = None,
    threshold: float | None = None,
    device: str | None = None,
    fast: bool | None = None,
    listener: Listener | None = None,
    **reading: Any,
) -> Analysis:
    """Analyse reviews once, so that they can be coded, counted and reported without the model.

    Args:
        source: A path, several paths, a DataFrame, a `Dataset` or a sequence of texts.
        topics: What the pipeline takes, or the path of a file of topics. By default they are found.
        model: A ready model's name, a folder, a Hub id, a loaded model or a pipeline. By default the store's own, or
            else `small`.
        store: The file to create or to add to. Without one, the analysis is held in memory.
        aspects: Judge only these terms.
        fast: Whether to run in int8 on the CPU. By default a ready model does, unless there is a GPU.
        reading: `text_column`, `key_column`, `rating_column`, `date_column` and the other `ReadingOptions`.

    Example:
        >>> analysis = analyse("january.csv", topics=["price", "staff"], store="reviews.db")
        >>> analysis.add("february.csv")
        >>> analysis.report("report.html")
    """
    options, asked = ReadingOptions(**reading), None if topics is None else as_topics(topics)
    analyser = Analyser(model, {"aspects": as_aspect_list(aspects) or None, "threshold": threshold}, device, fast=fast)
    path = None if store is None else Path(store)
    is_new = path is not None and not path.exists()
    analysis = Analysis(Database(path, create=True), analyser, listener)
    try:
        analysis.update(source, asked, options)
    except Exception:
        is_unused = is_new and not len(analysis)
        analysis.close()
        if path is not None and is_unused:
            _remove_unless_in_use(path)
        raise
    return analysis


def _remove_unless_in_use(path: Path) -> None:
    """A mistake leaves no empty store behind. Another run may have begun to fill it, though."""
    with suppress(ValueError), reserved(path):
        path.unlink()
