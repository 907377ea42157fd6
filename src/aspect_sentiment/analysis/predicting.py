"""`predict`: the pipeline's own results for a table, streamed, so that no file is too large."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

from ..corpora.prediction_columns import COLUMN
from ..pipelines.result_fields import asked_for, result_parts
from ..reviews.records import Review
from ..reviews.table import ReviewTable
from ..tables.cells import Row
from ..tables.destinations import reserved, whole_file
from ..tables.writing import Types, write_rows
from .analyser import Analyser
from .journal import Journal
from .layout import Analysed, Prediction, flat_fields, flat_rows, label_studio_lines, nested_rows
from .listener import Advance, Listener


def predictions_for(table: ReviewTable, reviews: Iterable[Review], analyser: Analyser) -> Iterator[list[Prediction]]:
    """The predictions for some of a table's reviews. With several columns of texts, each names its own."""
    records = ({"text": text.own_words, "question": text.question} for review in reviews for text in review.texts)
    results, columns = analyser(records), table.text_columns
    if len(columns) == 1:
        return results

    def by_review() -> Iterator[list[Prediction]]:
        while found := list(islice(results, len(columns))):
            yield [{COLUMN: column} | each for column, own in zip(columns, found, strict=True) for each in own]

    return by_review()


def flatten(table: ReviewTable, analyser: Analyser, analysed: Iterable[Analysed]) -> tuple[Types, Iterator[Row]]:
    parts = result_parts(analyser.config, asked_for(analyser.arguments))
    fields: dict[str, type] = {COLUMN: str} if len(table.text_columns) > 1 else {}
    return flat_rows(table.types, analysed, fields | flat_fields(parts, analyser.config.labels))


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", "1"))


def _job(table: ReviewTable, analyser: Analyser) -> object:
    """All that the predictions depend on."""
    digest = hashlib.sha256(ascii(table.reading.questions).encode())
    for text in table.texts():
        digest.update(ascii(text).encode())
    return digest.hexdigest(), analyser.identity, analyser.config.to_json_string()


def _write(table: ReviewTable, analyser: Analyser, analysed: Iterable[Analysed], output: Path, overwrite: bool) -> None:
    if output.suffix.lower() == ".jsonl":
        write_rows(output, table.types, nested_rows(table.types, analysed), overwrite=overwrite)
    elif output.suffix.lower() == ".json":
        with whole_file(output, overwrite) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            file.writelines(label_studio_lines(analysed))
    else:
        write_rows(output, *flatten(table, analyser, analysed), table.schema, overwrite=overwrite)


def _counted(results: Iterable[list[Prediction]], advance: Advance) -> Iterator[list[Prediction]]:
    for each in results:
        yield each
        advance(1)


def predict_to_file(
    table: ReviewTable, analyser: Analyser, output: Path, listener: Listener, overwrite: bool = False
) -> None:
    """Analyse the rows that no earlier run has done, split over the processes of `accelerate launch`."""
    if output.suffix.lower() == ".xlsx":
        table.check_fits_xlsx()
    processes, rank, state = process_count(), 0, None
    if processes > 1:
        import torch
        from accelerate import PartialState

        state = PartialState(cpu=bool(analyser.fast) or analyser.device == "cpu" or not torch.cuda.is_available())
        rank, analyser.device = state.process_index, str(state.device)

    with reserved(output) if rank == 0 else nullcontext():
        if state is not None:
            state.wait_for_everyone()  # no process touches a journal before the first has the lock
        notes = analyser.warnings(table.texts())
        journal = Journal(output, _job(table, analyser), processes)
        if done := journal.recover(rank):
            notes.append(f"Going on after row {min(done * processes, len(table)):,} of an earlier run.")
        for note in notes if rank == 0 else ():
            listener.say(note)
        rows = range(rank + done * processes, len(table), processes)
        results = predictions_for(table, islice(table, rows.start, None, rows.step), analyser)
        with listener.progress("Analysing", len(rows)) if rank == 0 else nullcontext(lambda _: None) as advance:
            journal.extend(rank, done, _counted(results, advance))
        if state is not None:
            state.wait_for_everyone()
            state.destroy_process_group()
        if rank == 0:
            _write(table, analyser, zip(table, journal.merged(), strict=True), output, overwrite)
            journal.remove()
            listener.say(f"Wrote the results for {len(table):,} rows to {output}")
