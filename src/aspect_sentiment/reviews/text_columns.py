"""Which columns hold what people wrote, judged by their names and by their cells."""

from collections.abc import Collection, Mapping

from ..processing.text_requests import MAX_CHARACTERS
from ..tables.cells import ABOVE_THE_HEADER, is_figure, is_question_id, listed, matching_columns
from .contents import Column
from .names import Kind, names_texts, question_of, text_kind

MAX_NAME_WORDS = 3  # beyond that, an unknown name over texts is likelier the first text of a file without a header
VAGUE_NAMES = ("response", "responses", "answer", "answers", "description", "details", "notes")
Columns = Mapping[str, Column]


def _holds_texts(kind: Kind, name: str, column: Column) -> bool:
    """The less a name says, the more its cells have to."""
    if name.strip().lower() == "text":
        return column.has_words
    is_ticked_box = len(set(column.sample)) == 1 and name.endswith(f" - {column.sample[0]}")
    if not column.is_writing or is_ticked_box:
        return False
    match kind:
        case Kind.OPEN_QUESTION:
            return True
        case Kind.TEXT:
            return not column.is_choice and (names_texts([name]) or not column.is_replies)
        case Kind.TITLE if column.is_names and not name.lower().startswith("review"):
            return False
        case Kind.TITLE | Kind.QUESTION:  # the title of a product repeats, and so do choices
            return column.words_per_cell >= 1.4 and not column.repeats
        case Kind.CLOSED_QUESTION:
            return column.is_prose and not column.repeats
    return False


def _without_replies(columns: Columns) -> Columns:
    return {name: each for name, each in columns.items() if text_kind(name) is not Kind.REPLY and not each.is_replies}


def _prose_columns(columns: Columns) -> list[str]:
    return [name for name, column in _without_replies(columns).items() if column.is_prose and not column.repeats]


def _by_name(columns: Columns, labels: Mapping[str, str]) -> list[str]:
    kinds = {name: text_kind(labels.get(name) or name) for name in columns}
    kinds |= {name: text_kind(name) for name, kind in kinds.items() if kind is Kind.OTHER}
    found = [name for name, kind in kinds.items() if _holds_texts(kind, labels.get(name, name), columns[name])]
    if plain := matching_columns(found, ["text"]):
        found = [name for name in found if name in plain or kinds[name] is not Kind.TEXT]
    if any(kinds[name] is Kind.TITLE and name.lower().startswith("review") for name in found):
        found = [name for name in found if name.strip().lower() != "title"]  # then that is the product's
    only_titles = all(kinds[name] is Kind.TITLE for name in found)
    unnamed = [name for name in _prose_columns(columns) if kinds[name] is Kind.OTHER]
    if only_titles and len(unnamed) == 1:
        return [name for name in columns if name in found or name in unnamed] if found else []
    if only_titles and unnamed:
        return []
    # A question that nobody answered this time is kept, so that the next export is read in the same way.
    awaited = (Kind.OPEN_QUESTION, Kind.TEXT) if only_titles else (Kind.OPEN_QUESTION,)
    empty = [name for name, column in columns.items() if found and not column.sample and kinds[name] in awaited]
    return [name for name in columns if name in found or (name in empty and not columns[name].no_text_at)]


def _by_cells(source: str, columns: Columns) -> list[str]:
    found = _prose_columns(columns) or [name for name, column in _without_replies(columns).items() if column.is_prose]
    vague = list(columns) if len(columns) == 1 else matching_columns(columns, VAGUE_NAMES)
    found = found or [name for name in vague if columns[name].is_writing]
    if found and (any(map(is_figure, columns)) or any(len(name.split()) > MAX_NAME_WORDS for name in found)):
        raise ValueError(
            f"{source} seems to have no header: its first row is {listed(columns)}. Add a row with names such as "
            "'text'. If those are the names, give one as `text_column`."
        )
    if len(found) > 1 and not all(map(is_question_id, found)):
        raise ValueError(
            f"{source} has several columns that could hold the texts ({listed(found)}). "
            "Name one or more with `text_column`."
        )
    return found


def passed_over(columns: Columns, labels: Mapping[str, str], taken: Collection[str | None]) -> list[str]:
    """The other columns that a user may want read."""

    def may_be_texts(name: str, column: Column) -> bool:
        kind = text_kind(labels.get(name) or name)
        if kind is Kind.TEXT:
            return column.has_words
        return not column.repeats and (column.is_prose or (kind in (Kind.QUESTION, Kind.TITLE) and column.is_writing))

    return [name for name, column in columns.items() if name not in taken and may_be_texts(name, column)]


def question_column(columns: Columns) -> str | None:
    """Where a table has a row for each answer, the column that says to which question."""
    for name in matching_columns(columns, ["question", "question_text", "prompt", "field", "section"]):
        sample = columns[name].sample
        if 2 * sum(question_of(cell) is not None for cell in sample) > len(sample):
            return name
    return None


def find_text_columns(source: str, columns: Columns, labels: Mapping[str, str]) -> list[str]:
    if question_column(columns) and (answers := matching_columns(columns, ["answer", "answer_text", "response"])):
        return answers[:1]
    if found := _by_name(columns, labels):
        return found
    # Short answers may all repeat, or look like labels. They are the texts if nothing else is.
    named = [name for name in columns if text_kind(labels.get(name) or name) in (Kind.TEXT, Kind.OPEN_QUESTION)]
    worded = [name for name in named if columns[name].has_words]
    if worded and not _prose_columns(columns):
        return [name for name in worded if columns[name].is_writing] or matching_columns(worded, ["text"]) or worded
    if found := _by_cells(source, columns) or named[:1]:
        return found
    raise ValueError(
        f"{source} has no column that is named or filled like texts ({listed(columns)}). "
        f"Name one with `text_column`. {ABOVE_THE_HEADER}"
    )


def check_text_columns(source: str, columns: Columns, chosen: list[str], needs_words: bool) -> None:
    """A name such as `feedback` is also given to ratings and flags. One of several columns may be without answers."""
    for name in chosen:
        if line := columns[name].no_text_at:
            raise ValueError(f"{source}, line {line}: {name!r} is not a text.")
        if line := columns[name].too_long_at:
            raise ValueError(f"{source}, line {line}: the text is over the limit of {MAX_CHARACTERS:,} characters.")
    any_words = any(columns[name].has_words for name in chosen)
    for name in chosen if needs_words else ():
        column = columns[name]
        if not column.has_words and (not any_words or any(map(is_figure, column.sample))):
            cause = f"holds no texts, only values such as {column.sample[0]!r:.40}" if column.sample else "is empty"
            others = [other for other in columns if other != name]
            advice = f" Name another with `text_column`: {listed(others)}." if others else ""
            raise ValueError(f"{source}: the column {name!r} {cause}.{advice}")
