"""Putting a run's training, validation and test data together from its options."""

import random
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from ..corpora.catalog import CORPORA, corpus_names
from ..corpora.loading import keys_of, load_splits, without_held_out
from ..corpora.records import Record, labelled, make_record, moved, opinions_of, pair_of, span_of
from ..tables.text_files import text_lines
from .options import DataOptions
from .statements import as_statements

MAX_JOINED_CHARACTERS = 200  # of each part, so that the two fit one window
JOINTS = (". ", ". ", ", and ", ", but ", ", ")  # in place of the first part's full stop, whatever the two verdicts


@dataclass
class Source:
    """A corpus's training records, and how often an epoch goes through them."""

    name: str
    records: list[Record]
    passes: float = 1.0
    gold_only: bool = False


@dataclass
class RunData:
    sources: list[Source] = field(default_factory=list)
    validation: list[Record] = field(default_factory=list)
    tests: dict[str, list[Record]] = field(default_factory=dict)
    unlabelled: list[Source] = field(default_factory=list)


def _passes(entry: str) -> dict[str, float]:
    """The corpora that `NAME:PASSES` stands for. The name may have wildcards."""
    pattern, _, passes = entry.lower().partition(":")
    names = [name for name, corpus in CORPORA.items() if "train" in corpus.files and fnmatchcase(name, pattern)]
    if not names:
        known = corpus_names("train")
        raise ValueError(f"There is no training corpus named {pattern!r}. Choose from {known}, or use --train_file.")
    if passes and not (passes.replace(".", "", 1).isdigit() and float(passes) > 0):
        raise ValueError(f"In {entry!r}, the number of passes must be above 0.")
    return dict.fromkeys(names, float(passes or 1))


def _among(names: list[str], patterns: list[str] | None) -> set[str]:
    chosen = set()
    for pattern in patterns or ():
        if not (matches := {name for name in names if name == pattern or fnmatchcase(name, pattern.lower())}):
            raise ValueError(f"{pattern!r} is not among the training corpora.")
        chosen |= matches
    return chosen


def _sample(records: list[Record], count: int, seed: object) -> list[Record]:
    return records if count >= len(records) else random.Random(str(seed)).sample(records, count)


def _has_marks(record: Record) -> bool:
    """Whether it teaches anything but the tagger."""
    return bool(labelled(record)) or record.get("opinions") is not None


def _unlabelled(entry: str, data_dir: str | None) -> list[Source]:
    if Path(entry).is_file():
        return [Source(Path(entry).name, [make_record(line.strip(), []) for line in text_lines(Path(entry))])]
    sources = []
    for name, share in _passes(entry).items():
        records = load_splits(name, data_dir=data_dir, validation_size=0)["train"]
        raw = [make_record(record["text"], []) | {"question": record.get("question")} for record in records]
        sources.append(Source(name, raw, share))
    return sources


def load_run_data(options: DataOptions, seed: int) -> RunData:
    """Read and check everything. No held-out text stays in training, except in a lone corpus as published."""
    if not options.dataset and not options.train_file:
        raise ValueError("Name the training data: --dataset NAME or --train_file FILE.")
    entries = [(name, name, passes) for entry in options.dataset or () for name, passes in _passes(entry).items()]
    if options.train_file:
        entries.append((Path(options.train_file).name, options.train_file, 1.0))
    names = [name for name, _, _ in entries]
    classify_only, gold_only = _among(names, options.classify_only), _among(names, options.gold_only)

    data, held_out = RunData(), set()
    for index, (name, origin, passes) in enumerate(entries):
        own = (options.validation_file, options.test_file) if index == len(entries) - 1 else (None, None)
        splits = load_splits(origin, *own, data_dir=options.data_dir, validation_size=options.validation_size)
        if name in classify_only:
            for split in splits.keys() - {"test"}:
                splits[split] = [record | {"exhaustive": False} for record in splits[split] if _has_marks(record)]
        validation = splits.get("validation", [])
        validation = _sample(validation, options.max_validation_texts or len(validation), name)
        data.sources.append(Source(name, splits["train"], passes, name in gold_only))
        data.validation += validation
        if "test" in splits and not options.skip_test:
            data.tests[Path(own[1]).name if own[1] else name] = splits["test"]
        held_out |= keys_of([*validation, *splits.get("test", ())])

    for entry in options.unlabelled or ():
        data.unlabelled += _unlabelled(entry, options.data_dir)

    is_as_published = len(entries) == 1 and not (options.train_file or options.validation_file or options.test_file)
    for source in data.unlabelled:  # a held-out text may be a whole one, or one of its statements
        source.records = as_statements(without_held_out(source.records, held_out, source.name))
    for source in data.unlabelled + ([] if is_as_published else data.sources):
        source.records = without_held_out(source.records, held_out, source.name)
    if not any(source.records for source in data.sources):
        raise ValueError("Every training text is also a validation or test text. Hold out other texts.")
    for source in data.sources + data.unlabelled:
        if source.passes < 1:
            source.records = _sample(source.records, round(source.passes * len(source.records)), (seed, source.name))
            source.passes = 1.0
    return data


def _join(first: Record, second: Record, joint: str) -> Record:
    text = first["text"]
    marked = [*map(span_of, first["aspects"]), *(span for each in opinions_of(first) for span in pair_of(each) if span)]
    has_free_stop = text.endswith(".") and all(end < len(text) for _, end in marked)
    text = text[:-1] + joint if has_free_stop else text + " "

    def place(offset: int) -> int:
        return offset + len(text)

    joined = first | {"text": text + second["text"], "aspects": first["aspects"] + moved(second["aspects"], place)}
    if first.get("opinions") is not None:
        joined["opinions"] = opinions_of(first) + moved(opinions_of(second), place)
    return joined


def _join_some(records: list[Record], share: float, rng: random.Random) -> list[Record]:
    """Join short sentences that are annotated alike in pairs, which teaches a model to keep their opinions apart."""
    result: list[Record] = []
    waiting: dict[object, Record] = {}
    for record in rng.sample(records, len(records)):
        fits = len(record["text"]) <= MAX_JOINED_CHARACTERS and record["text"].endswith((".", "!", "?"))
        is_placed = all(any(pair_of(opinion)) for opinion in opinions_of(record))  # or one is about the whole text
        kind = (
            record["exhaustive"],
            record.get("opinion_coverage"),
            tuple(record.get("topics") or ()),
            tuple(record.get("phrases") or ()),
            record.get("question"),
        )
        if not (fits and is_placed) or rng.random() >= share:
            result.append(record)
        elif kind in waiting:
            result.append(_join(waiting.pop(kind), record, rng.choice(JOINTS)))
        else:
            waiting[kind] = record
    return result + list(waiting.values())


def one_epoch(sources: list[Source], join_share: float, seed: int) -> list[Record]:
    """The records of an epoch. Passes after the first leave out the texts that teach only the tagger."""
    rng, records = random.Random(seed), []
    for source in sources:
        with_aspects = [record for record in source.records if record["aspects"] or record.get("opinions") is not None]
        whole, part = divmod(source.passes - 1, 1)
        extra = [with_aspects] * int(whole) + [rng.sample(with_aspects, round(part * len(with_aspects)))]
        for one_pass in (source.records, *extra):
            records += _join_some(one_pass, join_share, rng) if join_share else one_pass
    return records
