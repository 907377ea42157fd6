"""What a model found in the stored reviews, with the vectors of those findings and of the codebook's phrases."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..pipelines.judgements import Judgement, Vectors, best_label
from .database import Database, as_json

Ids = NDArray[np.int64]

NONE = -1
# Vectors are most of a large file. In 16 bits they give the pipeline's own topics; in 8, a few in a thousand that lie
# on the border between two topics fall the other way.
FINE_REVIEWS = 10_000
REVIEWS_AT_ONCE = 1024


@dataclass(frozen=True)
class StoredModel:
    """All that an analysis needs to know of a model without loading it."""

    name: str
    identity: str
    weights: str  # a hash of those alone, which taught topics name
    labels: list[str]
    width: int
    has_opinions: bool
    has_requests: bool
    topic_rule: dict[str, Any] | None  # `None` without a topic head
    arguments: dict[str, Any] = field(default_factory=dict)  # the pipeline's: aspects and threshold
    loading: dict[str, Any] = field(default_factory=dict)  # fast and dtype
    id: int = 0


class Finding(NamedTuple):
    text: int  # the position of its column
    term: str | None  # the aspect's name, where it was asked for
    judgement: Judgement


# The findings as columns, with `NONE` for what is missing.
FINDING_COLUMNS = np.dtype(
    [
        ("id", np.int64), ("review", np.int64), ("text", np.int32), ("aspect_start", np.int32),
        ("aspect_end", np.int32), ("opinion_start", np.int32), ("opinion_end", np.int32), ("label", np.int32),
        ("score", np.float64), ("request", np.float32), ("term", object),
    ]
)  # fmt: skip


def _model(row: Sequence[Any]) -> StoredModel:
    number, name, identity, description = row
    return StoredModel(name, identity, **json.loads(description), id=number)


def current_model(database: Database) -> StoredModel | None:
    row = database.execute("SELECT id, name, identity, description FROM models WHERE is_current").fetchone()
    return row and _model(row)


def register_model(database: Database, model: StoredModel) -> StoredModel:
    """The model with its id. What it encoded before an interruption is kept, and it is loaded as it was last."""
    description = {key: value for key, value in asdict(model).items() if key not in ("id", "name", "identity")}
    (row,) = database.execute(
        """INSERT INTO models (name, identity, description, is_current) VALUES (?, ?, ?, 0)
        ON CONFLICT (identity) DO UPDATE SET
        name = excluded.name, description = json_set(description, '$.loading', json(?))
        RETURNING id, name, identity, description""",
        *(model.name, model.identity, as_json(description), as_json(model.loading)),
    )
    return _model(row)


def make_current(database: Database, model: StoredModel) -> None:
    """Other models go, with their findings."""
    database.execute("DELETE FROM models WHERE id != ?", model.id)
    database.execute("UPDATE models SET is_current = 1")


def _vector_type(width: int, bytes_each: int) -> np.dtype[Any]:
    return np.dtype([("scale", "<f4"), ("values", f"<i{bytes_each}", width)])


def _pack(vectors: Vectors, bytes_each: int) -> bytes:
    packed = np.empty(len(vectors), _vector_type(vectors.shape[1], bytes_each))
    packed["scale"] = np.abs(vectors).max(axis=1).clip(min=1e-12) / (2 ** (8 * bytes_each - 1) - 1)
    packed["values"] = np.rint(vectors / packed["scale"][:, None])
    return packed.tobytes()


def _unpack(rows: Sequence[tuple[int, int, bytes]], width: int) -> tuple[Ids, Vectors]:
    """The ids and the vectors of the findings in some rows of `encodings`."""
    ids = np.array([number for first, count, _ in rows for number in range(first, first + count)], np.int64)
    vectors, done = np.empty((len(ids), width), np.float32), 0
    for size, run in groupby(rows, lambda row: len(row[2]) // row[1]):
        packed = np.frombuffer(b"".join(row[2] for row in run), _vector_type(width, (size - 4) // width))
        np.multiply(packed["values"], packed["scale"][:, None], out=vectors[done : done + len(packed)])
        done += len(packed)
    return ids, vectors


def next_finding(database: Database) -> int:
    return int(database.value("SELECT coalesce(max(id) + 1, 0) FROM findings"))


def write_findings(database: Database, model: StoredModel, review: int, findings: Sequence[Finding]) -> None:
    first, rows = next_finding(database), []
    for number, (text, term, each) in enumerate(findings, first):
        spans = (*(each.aspect or (None, None)), *(each.opinion or (None, None)))
        verdict = best_label(each.probabilities, model.labels), max(each.probabilities)
        probabilities = as_json([round(probability, 4) for probability in each.probabilities])
        rows.append((number, model.id, review, text, term, *spans, *verdict, probabilities, each.request))
    database.execute_many("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    vectors = None
    if findings and model.topic_rule is not None:
        exact = np.array([each.judgement.topic_vector for each in findings], np.float32)
        vectors = _pack(exact, 2 if review < FINE_REVIEWS else 1)
    database.execute("INSERT INTO encodings VALUES (?, ?, ?, ?, ?)", review, model.id, first, len(findings), vectors)


def read_findings(database: Database, model: StoredModel, where: str = "1", *values: Any) -> NDArray[Any]:
    """The findings that meet a condition, as `FINDING_COLUMNS` in the order of their ids."""
    labels = " ".join(f"WHEN ? THEN {position}" for position in range(len(model.labels)))
    rows = database.execute(
        f"""SELECT id, review, text, coalesce(aspect_start, {NONE}), coalesce(aspect_end, {NONE}),
        coalesce(opinion_start, {NONE}), coalesce(opinion_end, {NONE}), CASE label {labels} END, score,
        coalesce(request, {NONE}), term FROM findings WHERE model = ? AND {where} ORDER BY id""",
        *(*model.labels, model.id, *values),
    )
    return np.fromiter(rows, FINDING_COLUMNS)


def vectors_from(database: Database, model: StoredModel, first: int = 0) -> Iterator[tuple[Ids, Vectors]]:
    """The vectors of the findings from an id on, a few thousand at a time. A review's are never split."""
    rows = database.execute(
        """SELECT first_finding, findings, vectors FROM encodings
        WHERE model = ? AND first_finding >= ? AND vectors IS NOT NULL ORDER BY first_finding""",
        *(model.id, first),
    )
    while some := rows.fetchmany(REVIEWS_AT_ONCE):
        yield _unpack(some, model.width)


def vectors_of(database: Database, model: StoredModel, findings: NDArray[Any]) -> Vectors:
    """The vectors of some rows of `read_findings`, in their order."""
    vectors = np.zeros((len(findings), model.width), np.float32)
    order, reviews = np.argsort(findings["id"]), np.unique(findings["review"]).tolist()
    wanted = findings["id"][order]
    for start in range(0, len(reviews), REVIEWS_AT_ONCE):
        rows = database.execute(
            """SELECT first_finding, findings, vectors FROM json_each(?) CROSS JOIN encodings ON review = value
            WHERE model = ? AND vectors IS NOT NULL""",
            *(as_json(reviews[start : start + REVIEWS_AT_ONCE]), model.id),
        )
        ids, some = _unpack(rows.fetchall(), model.width)
        places = np.searchsorted(wanted, ids).clip(max=len(wanted) - 1)
        is_wanted = wanted[places] == ids
        vectors[order[places[is_wanted]]] = some[is_wanted]
    return vectors


def judgement_of(finding: Any, labels: Sequence[str], vector: Vectors | None = None) -> Judgement:
    """A row of `read_findings` as the model gave it, but with only its own label's probability."""
    aspect, opinion = (
        None if finding[f"{span}_start"] == NONE else (int(finding[f"{span}_start"]), int(finding[f"{span}_end"]))
        for span in ("aspect", "opinion")
    )
    probabilities = [0.0] * len(labels)
    probabilities[finding["label"]] = float(finding["score"])
    request = None if finding["request"] == NONE else float(finding["request"])
    return Judgement(aspect, opinion, probabilities, vector, request)


def read_phrases(database: Database, model: StoredModel) -> dict[str, Vectors]:
    rows = database.execute("SELECT phrase, vector FROM phrases WHERE model = ?", model.id)
    return {phrase: np.frombuffer(vector, "<f4") for phrase, vector in rows}


def write_phrases(database: Database, model: StoredModel, vectors: Mapping[str, Vectors]) -> None:
    rows = ((model.id, phrase, vector.astype("<f4").tobytes()) for phrase, vector in vectors.items())
    database.execute_many("REPLACE INTO phrases VALUES (?, ?, ?)", rows)
