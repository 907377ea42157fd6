"""The options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ..ready.resolve import READY_MODELS

DEFAULT_MODEL = "small"
MODELS = f"One of {', '.join(READY_MODELS)}, a folder, or a Hub id with an optional @REVISION"

Model = Annotated[str, Option("--model", "-m", help=f"{MODELS}.")]
# Where the user has named no model, texts in a language that the default never learnt are refused.
AnyModel = Annotated[
    str | None,
    Option("--model", "-m", help=f"{MODELS}. By default a store's own, or {DEFAULT_MODEL}."),
]
Input = Annotated[Path | None, Option("--input", "-i", help="A CSV, workbook, JSON, Parquet or text file.")]
TextColumn = Annotated[list[str] | None, Option(help="Read this column of texts, and no others. Repeatable.")]
Aspects = Annotated[list[str] | None, Option("--aspect", "-a", help="Judge this term, and find none. Repeatable.")]
Topic = Annotated[list[str] | None, Option("--topic", "-t", help="File each opinion under these names. Repeatable.")]
TopicsFile = Annotated[
    Path | None, Option("--topics", help="A codebook: a workbook, CSV, YAML, JSON or one name on each line.")
]
Threshold = Annotated[float | None, Option(help="From 0 to 1. Lower finds more, and more that is wrong.")]
KeyColumn = Annotated[str | None, Option(help="Each review's own id. An edited review then replaces its old self.")]
RatingColumn = Annotated[str | None, Option(help="The ratings, which rank the complaints. By default it is found.")]
RatingScale = Annotated[str | None, Option(help="From worst to best, as 1-5, 5-1 or poor,fair,good; or nps.")]
DateColumn = Annotated[str | None, Option(help="The dates, for trends. By default it is found.")]
DateFormat = Annotated[str | None, Option(help="How dates are written, such as %d/%m/%Y.")]
Question = Annotated[str | None, Option(help="What the texts answer, such as 'What could we improve?'.")]
Encoding = Annotated[str | None, Option(help="The input's encoding, if it is not UTF-8.")]
Delimiter = Annotated[str | None, Option(help="The separator of a CSV or text file: one character, or 'tab'.")]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook.")]
Device = Annotated[str | None, Option(help="Such as cpu or cuda:1. By default a GPU if there is one.")]
Fast = Annotated[
    bool | None, Option("--fast/--no-fast", help="Run in int8 on the CPU. A ready model does, unless there is a GPU.")
]
KeepContacts = Annotated[bool, Option("--keep-contacts", help="Do not mask emails, phone numbers and card numbers.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace an output that you have changed, or that something else wrote.")
]
