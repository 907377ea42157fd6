"""Records to encoder inputs with their targets. A record teaches only the heads that it annotates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..corpora.records import Aspect, Opinion, Record, labelled, labels_in, opinions_of, pair_of, span_of
from ..evaluation.outcomes import check_labels, label_keys
from ..processing.processor import AspectSentimentProcessor
from ..processing.rows import Row
from ..processing.tagging import IGNORED, encode_tags
from ..processing.words import WHOLE_TEXT, Pair
from .rewording import reworded


@dataclass
class Labels:
    """Label ids, `IGNORED` where there is none, and the distributions that are learnt in their place."""

    ids: list[int] = field(default_factory=list)
    soft: list[list[float]] = field(default_factory=list)

    def add(self, mark: Aspect | Opinion, names: Sequence[str], known: bool = True) -> None:
        self.ids.append(names.index(mark["label"]) if known and mark["label"] else IGNORED)
        self.soft.append(mark.get("probabilities") or [float(name == mark["label"]) for name in names])

    def add_mixture(self, labels: Sequence[str], names: Sequence[str]) -> None:
        """Equal shares of the distinct `labels`. With none that the model has, nothing is learnt."""
        present = [name for name in names if name in labels]
        self.ids.append(names.index(present[0]) if present else IGNORED)
        self.soft.append([1 / len(present) if name in present else 0.0 for name in names])


@dataclass
class TopicMarks:
    """Which of a record's topics a window has, and each of its pairs where that is marked."""

    names: tuple[str, ...]
    codebook: str | None
    of_text: set[str]
    of_pairs: list[set[str]]
    is_complete: bool = True  # otherwise the text may have more topics than are marked


@dataclass
class TaughtCosines:
    """A teacher's cosines, in thousandths, of each of a window's pairs with some phrases."""

    phrases: tuple[str, ...]
    of_pairs: list[list[int]]


@dataclass
class Example:
    """One encoder input with its targets."""

    row: Row
    tags: list[int]
    labels: Labels = field(default_factory=Labels)  # of `row.spans`
    pair_labels: Labels = field(default_factory=Labels)  # of `row.pairs`
    requests: list[int] = field(default_factory=list)  # of `row.pairs`
    links: list[Pair] = field(default_factory=list)  # all pairs of `row.opinions`, those that another row owns too
    has_all_opinions: bool = False
    topics: TopicMarks | None = None
    cosines: TaughtCosines | None = None


def _request_target(opinions: Iterable[Opinion]) -> int:
    """Whether any of them is a request. Praise is none, even in a corpus that does not mark requests."""
    flags = {False if each["label"] == "positive" else each.get("request") for each in opinions}
    return 1 if True in flags else IGNORED if None in flags else 0


def _add_whole_text(example: Example, record: Record, opinions: list[Opinion], labels: Sequence[str]) -> None:
    """The window as a whole has its opinions' labels. It is neutral if it is known to have no other."""
    verdicts = [label for each in opinions if (label := each["label"]) and label != "neutral"]
    is_complete = bool(record.get("codebook")) or record.get("opinion_coverage") == "all"
    example.row.pairs.append(WHOLE_TEXT)
    example.pair_labels.add_mixture(verdicts or (["neutral"] if is_complete else []), labels)
    example.requests.append(_request_target(opinions))


def _add_opinions(example: Example, record: Record, labels: Sequence[str], whole_text: bool) -> None:
    row, by_pair = example.row, dict[Pair, list[Opinion]]()
    for opinion in opinions_of(record):
        by_pair.setdefault(pair_of(opinion), []).append(opinion)
    fits_window = row.window.stop - row.window.first == len(row.tokens.ids)
    unplaced = by_pair.pop(WHOLE_TEXT, [])
    # A teacher's verdict on the whole text is learnt like that on any other pair.
    has_verdict = fits_window and any("probabilities" in each for each in unplaced)
    example.links = [(aspect, words) for aspect, words in by_pair if words and row.sees(words)]
    row.opinions = sorted({words for _, words in example.links if words})
    row.pairs = [pair for pair in by_pair if row.owns(pair) and (pair[1] is None or row.sees(pair[1]))]
    marks = [by_pair[pair] for pair in row.pairs]
    if has_verdict:
        row.pairs.append(WHOLE_TEXT)
        marks.append(unplaced)
    for (aspect, words), opinions in zip(row.pairs, marks, strict=True):
        example.pair_labels.add(opinions[0], labels, known=words is not None or aspect is None)
        example.requests.append(_request_target(opinions))
    if marks and (phrases := record.get("phrases")):
        example.cosines = TaughtCosines(tuple(phrases), [opinions[0]["cosines"] for opinions in marks])
    if has_verdict or (unplaced and not fits_window):  # in the second case, nothing says which window they are in
        return

    in_window = [opinion for opinions in marks for opinion in opinions] + unplaced
    if whole_text or unplaced:
        _add_whole_text(example, record, in_window, labels)
    # Only a coded text marks mere mentions, so any other may have a topic although it has no opinion.
    if (names := record.get("topics")) and row.pairs and (in_window or record.get("codebook")):
        of_text, *of_pairs = ({topic for each in own if (topic := each["topic"])} for own in (in_window, *marks))
        is_complete = bool(unplaced or record.get("codebook")) or record.get("opinion_coverage") != "some"
        example.topics = TopicMarks(tuple(names), record.get("codebook"), of_text, of_pairs, is_complete)


def make_examples(records: Iterable[Record], processor: AspectSentimentProcessor) -> list[Example]:
    """The rows that teach something."""
    config = processor.config
    records = reworded(records, noise=config.normalise, questions=config.questions)
    check_labels(labels_in(records), labels := label_keys(config))
    # Opinions without an aspect are not absent for being unmarked, unless no record at all marks them.
    complete = "all" if any(record.get("opinion_coverage") == "all" for record in records) else "named"
    tokenized = processor.tokenize([each["text"] for each in records], [each.get("question") for each in records])
    examples = []
    for record, tokens in zip(records, tokenized, strict=True):
        aspects = {span_of(aspect): aspect for aspect in labelled(record)}
        teaches_tagger = bool(config.tagger and record.get("exhaustive") is not False and tokens.ids)
        teaches_opinions = config.opinions and record.get("opinions") is not None
        tags = encode_tags(tokens, map(span_of, record["aspects"])) if teaches_tagger else None
        for row in processor.rows(tokens, sorted(aspects), keep_empty=teaches_tagger or teaches_opinions):
            example = Example(row, [IGNORED] * len(row.input_ids))
            if tags:
                first, stop = row.window.own_first, row.window.own_stop
                example.tags[row.position(first) : row.position(stop)] = tags[first:stop]
            for span in row.spans:
                example.labels.add(aspects[span], labels)
            if teaches_opinions:
                example.has_all_opinions = record.get("opinion_coverage") == complete
                _add_opinions(example, record, labels, whole_text=config.codes)
            examples.append(example)
    return examples
