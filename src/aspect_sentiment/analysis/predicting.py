"""Running a model over a table of reviews."""

import hashlib
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from rich.console import Console
from rich.progress import Progress, track

from ..configuration.configuration_base import TASK
from ..corpora.languages import language_warning
from ..pipelines.pipeline_aspect_sentiment import AspectSentimentPipeline
from ..ready.resolve import load_model
from ..tables.destinations import reserved, whole_file
from ..tables.reading import Row
from ..tables.writing import XLSX_CELL_CHARACTERS, Types, write_rows
from .journal import Journal
from .layout import COLUMN, Analysed, Prediction, flat_rows, label_studio_lines, nested_rows, result_fields
from .reviews import Reviews, Survey
from .topic_finding import Proposal, propose_topics, sample_texts

messages = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


@dataclass
class Analyser:
    """A model by name, loaded on first use, and the pipeline's arguments."""

    model: str
    arguments: dict[str, Any] = field(default_factory=dict)
    device: str | None = None
    dtype: str | None = None
    fast: bool = False

    @cached_property
    def pipe(self) -> Any:
        if self.dtype not in (None, "float32", "bfloat16", "float16"):
            raise ValueError(f"--dtype must be float32, bfloat16 or float16, but is {self.dtype!r}.")
        if self.fast and (self.dtype not in (None, "float32") or self.device not in (None, "cpu")):
            raise ValueError("--fast runs in int8 on the CPU, so it takes no other --dtype or --device.")
        model = load_model(self.model, dtype=self.dtype and getattr(torch, self.dtype))
        if self.fast:
            from ..runtime.export import fast_export

            model = load_model(str(fast_export(model)))
        try:
            model.to(self.device or model.device)
        except (AssertionError, RuntimeError) as error:
            raise ValueError(f"--device {self.device} cannot be used: {error}") from None
        return AspectSentimentPipeline(model, task=TASK, device="cpu" if self.fast else self.device)

    def asking(self, **arguments: Any) -> "Analyser":
        """The same loaded model with other arguments."""
        other = replace(self, arguments=arguments)
        other.pipe = self.pipe
        return other

    def __call__(self, texts: Iterable[str]) -> Iterator[Any]:
        if not self.arguments.get("aspects") and not self.pipe.model.config.tagger:
            raise ValueError(f"{self.model} cannot find aspects by itself. Name them with --aspect.")
        return map(self._numbers_only, self.pipe(iter(texts), **self.arguments))

    def _numbers_only(self, predictions: list[Prediction]) -> list[Prediction]:
        """Sound weights can still overflow, most easily in half precision."""
        if any(math.isnan(prediction["score"] or 0) for prediction in predictions):
            raise ValueError(f"{self.model} gave NaN for a score. Use --dtype float32, or another checkpoint.")
        return predictions

    def warnings(self, texts: Iterable[str]) -> list[str]:
        """Reasons to doubt what the model will say of these texts."""
        warning = language_warning(texts, (self.pipe.model.config.provenance or {}).get("language", ()))
        return [warning] if warning else []

    def warn(self, reviews: Reviews) -> None:
        for warning in self.warnings(reviews.all_texts()):
            messages.print(warning)

    def identity(self) -> object:
        """Changes when the answers would: with the arguments, the config or the trained weights."""
        model = self.pipe.model
        return self.model, self.arguments, self.dtype, model.config.to_json_string(), model.classifier.weight.tolist()

    def flatten(self, reviews: Reviews, survey: Survey, analysed: Iterable[Analysed]) -> tuple[Types, Iterator[Row]]:
        fields: dict[str, type] = {COLUMN: str} if len(reviews.text_columns) > 1 else {}
        return flat_rows(survey.types, analysed, fields | result_fields(self.arguments, self.pipe.model.config.labels))


def with_progress(results: Iterable[Any], total: int, done: int = 0, show: bool = True) -> Iterable[Any]:
    hidden = not (show and messages.is_terminal)
    return track(results, "Analysing", total=total, completed=done, console=messages, transient=True, disable=hidden)


def predictions_for(reviews: Reviews, rows: Iterable[Row], analyser: Analyser) -> Iterator[list[Prediction]]:
    """The predictions for each row. With several columns of texts, each names its own."""
    results, columns = analyser(reviews.all_texts(rows)), reviews.text_columns
    if len(columns) == 1:
        return results
    by_row = (zip(columns, group, strict=True) for group in zip(*[results] * len(columns), strict=True))
    return ([{COLUMN: column} | each for column, found in row for each in found] for row in by_row)


def analyse(reviews: Reviews, analyser: Analyser) -> Iterator[Analysed]:
    return zip(reviews.rows(), predictions_for(reviews, reviews.rows(), analyser), strict=True)


def topics_in(texts: Iterable[str], analyser: Analyser) -> Proposal:
    sample = sample_texts(texts)
    with Progress(console=messages, transient=True, disable=not messages.is_terminal) as progress:
        task = progress.add_task("Finding topics", total=len(sample))
        return propose_topics(analyser.pipe.model, sample, partial(progress.advance, task))


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", "1"))


def _texts_digest(reviews: Reviews) -> str:
    digest = hashlib.sha256(ascii(reviews.text_columns).encode())
    for text in reviews.all_texts():
        digest.update(ascii(text).encode())
    return digest.hexdigest()


def _write(reviews: Reviews, analyser: Analyser, survey: Survey, journal: Journal, output: Path) -> None:
    analysed = zip(reviews.rows(), journal.merged(), strict=True)
    if output.suffix.lower() == ".jsonl":
        write_rows(output, survey.types, nested_rows(survey.types, analysed))
    elif output.suffix.lower() == ".json":
        with whole_file(output) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            file.writelines(label_studio_lines(reviews, analysed))
    else:
        write_rows(output, *analyser.flatten(reviews, survey, analysed), survey.schema)
    journal.remove()
    messages.print(f"Wrote the results for {survey.rows:,} rows to {output}")


def predict_to_file(reviews: Reviews, analyser: Analyser, output: Path) -> None:
    """Analyse the rows that no earlier run has done, split over the processes of `accelerate launch`."""
    survey = reviews.survey()
    if output.suffix.lower() == ".xlsx" and survey.longest[0] > XLSX_CELL_CHARACTERS:
        raise ValueError(
            f"{reviews.name}, line {survey.longest[1]}: a cell is over the {XLSX_CELL_CHARACTERS:,} characters that "
            "xlsx can hold. Write CSV, JSON Lines or Parquet."
        )
    processes, rank, state = process_count(), 0, None
    if processes > 1:
        from accelerate import PartialState

        state = PartialState(cpu=analyser.fast or analyser.device == "cpu" or not torch.cuda.is_available())
        rank, analyser.device = state.process_index, str(state.device)

    with reserved(output) if rank == 0 else nullcontext():
        if state is not None:
            state.wait_for_everyone()  # no process touches a journal before the first has the lock
        journal = Journal(output, (_texts_digest(reviews), analyser.identity()), processes)
        done = journal.recover(rank)
        if rank == 0:
            analyser.warn(reviews)
        if done and rank == 0:
            messages.print(f"Going on after row {min(done * processes, survey.rows):,} of an earlier run.")
        results = predictions_for(reviews, islice(reviews.rows(), rank + done * processes, None, processes), analyser)
        journal.extend(rank, with_progress(results, len(range(rank, survey.rows, processes)), done, show=rank == 0))
        if state is not None:
            state.wait_for_everyone()
            state.destroy_process_group()
        if rank == 0:
            _write(reviews, analyser, survey, journal, output)
