"""`load_aspect_dataset`: any source to a `DatasetDict` of records."""

import hashlib
import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from datasets import Dataset, DatasetDict, Features, List, Value

from .catalog import CORPORA, corpus_names
from .download import corpus_file
from .offsets import warn_of_cut_words
from .records import Record, labelled, opinions_of, text_key
from .user_data import read_file, read_in_memory

logger = logging.getLogger(__name__)

FEATURES = Features(
    text=Value("string"),
    aspects=List({"start": Value("int64"), "end": Value("int64"), "label": Value("string")}),
    exhaustive=Value("bool"),
)
OPINION = dict.fromkeys(("start", "end", "opinion_start", "opinion_end"), Value("int64"))
OPINION |= dict.fromkeys(("label", "topic"), Value("string"))
SPLITS = ("train", "validation", "test")


def split_by_text(records: list[Record], share: float) -> tuple[list[Record], list[Record]]:
    """Training and validation records that have no text in common. The choice depends on the texts alone."""
    keys = [text_key(record["text"]) for record in records]
    with_labels = {key for key, record in zip(keys, records, strict=True) if labelled(record) or opinions_of(record)}
    if len(with_labels) < 2:
        raise ValueError("Splitting off validation data needs at least two different texts with a labelled aspect.")
    held_out: set[str] = set()
    for group, least in ((with_labels, 1), (set(keys) - with_labels, 0)):
        ranked = sorted(group, key=lambda key: hashlib.sha256(key.encode()).digest())
        held_out.update(ranked[: max(least, min(round(share * len(ranked)), len(ranked) - 1))])
    return (
        [record for key, record in zip(keys, records, strict=True) if key not in held_out],
        [record for key, record in zip(keys, records, strict=True) if key in held_out],
    )


def keys_of(records: Iterable[Record]) -> set[str]:
    """A translation counts as the text that it was made from, and so as its other translations."""
    return {text_key(text) for record in records for text in (record["text"], record.get("original")) if text}


def without_held_out(records: list[Record], held_out: set[str], source: str) -> list[Record]:
    """The records that have none of these `keys_of`."""
    kept = [record for record in records if held_out.isdisjoint(keys_of([record]))]
    if len(kept) < len(records):
        logger.warning("%s: dropped %d texts that are also held out.", source, len(records) - len(kept))
    return kept


def read_records(source: Any) -> list[Record]:
    """The records of a user's file or in-memory table."""
    is_file = isinstance(source, str | os.PathLike)
    if is_file and not Path(source).is_file():
        raise FileNotFoundError(f"{source} is neither a file nor one of the named corpora: {corpus_names()}.")
    records = read_file(Path(source)) if is_file else read_in_memory(source)
    if not records:
        raise ValueError(f"{source if is_file else 'The data'} holds no texts.")
    warn_of_cut_words(records, source if is_file else "The data")
    return records


def _read_split(name: str, split: str, data_dir: Any) -> list[Record]:
    corpus = CORPORA[name]
    records = [record for file in corpus.files[split] for record in corpus.read(corpus_file(file, data_dir))]
    if corpus.translates:
        for record, original in zip(records, _read_split(corpus.translates, split, data_dir), strict=True):
            record["original"] = original["text"]
    return records


def load_splits(
    source: Any, validation: Any = None, test: Any = None, data_dir: Any = None, validation_size: float = 0.1
) -> dict[str, list[Record]]:
    """`load_aspect_dataset`, as plain lists."""
    if not 0 <= validation_size < 1:
        raise ValueError(f"`validation_size` must be at least 0 and below 1, but is {validation_size}.")
    if isinstance(source, str) and source.lower() in CORPORA:
        corpus = CORPORA[source.lower()]
        logger.warning("%s: labels by %s. Terms of use: %s.", source, corpus.credit, corpus.terms)
        splits = {split: _read_split(source.lower(), split, data_dir) for split in corpus.files}
    elif isinstance(source, Mapping):
        if "train" not in source or source.keys() - set(SPLITS):
            raise ValueError(f"Splits must be 'train' and maybe 'validation' and 'test', but are {list(source)}.")
        splits = {split: read_records(part) for split, part in source.items()}
    else:
        splits = {"train": read_records(source)}
    given = {"validation": validation, "test": test}
    splits |= {split: read_records(part) for split, part in given.items() if part is not None}
    if validation_size and "train" in splits and "validation" not in splits:
        splits["train"], splits["validation"] = split_by_text(splits["train"], validation_size)
    return {split: splits[split] for split in SPLITS if split in splits}


def _features(records: list[Record]) -> Features:
    """The fields that every record has, and those of the others that some have."""
    features = FEATURES.copy()
    if any("opinions" in record for record in records):
        has_requests = any("request" in opinion for record in records for opinion in opinions_of(record))
        features["opinions"] = List(OPINION | {"request": Value("bool")} if has_requests else OPINION)
        features.update(opinion_coverage=Value("string"), topics=List(Value("string")))
    features.update({name: Value("string") for name in ("question", "codebook") if any(r.get(name) for r in records)})
    return features


def load_aspect_dataset(
    source: Any,
    *,
    validation: Any = None,
    test: Any = None,
    data_dir: str | os.PathLike[str] | None = None,
    validation_size: float = 0.1,
) -> DatasetDict:
    """Load labelled data as records of `{"text", "aspects": [{"start", "end", "label"}], "exhaustive"}`.

    Data with opinions also has `opinions`, `opinion_coverage` and `topics`, and answers have `question`.

    Args:
        source: A corpus's name, such as `"rest14"`; a file; a `Dataset`, DataFrame or list of rows; or a mapping from
            split names to any of the last two.
        validation, test: A file or table for that split.
        data_dir: A local copy of the named corpora. Defaults to `$ASPECT_SENTIMENT_DATA`; without one they download.
        validation_size: The share of texts split off when there is no validation data. 0 splits nothing off.

    Raises:
        ValueError: For bad rows, naming the file, the line and the cause of each.
    """
    splits = load_splits(source, validation, test, data_dir, validation_size)
    is_as_published = isinstance(source, str) and source.lower() in CORPORA and validation is None and test is None
    if not is_as_published and "train" in splits:
        held_out = keys_of(record for split in SPLITS[1:] for record in splits.get(split, ()))
        splits["train"] = without_held_out(splits["train"], held_out, "The training data")
    features = _features([record for records in splits.values() for record in records])
    columns = {split: {name: [r.get(name) for r in records] for name in features} for split, records in splits.items()}
    return DatasetDict({split: Dataset.from_dict(table, features=features) for split, table in columns.items()})


def read_gold(source: str, split: str, data_dir: Path | None) -> list[Record]:
    """A split of a named corpus, or the whole of a file."""
    if source.lower() not in CORPORA:
        return read_records(source)
    splits = load_splits(source, data_dir=data_dir)
    if split not in splits:
        raise ValueError(f"{source} has no {split!r} split. Choose --split from {', '.join(splits)}.")
    return splits[split]
