"""The pipeline's results as Arrow types, for tools that would otherwise guess them from the first batch."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pyarrow as pa

from .pipelines.calls import Run

Fields = dict[str, pa.DataType]

TEXT, INTEGER, NUMBER = pa.string(), pa.int64(), pa.float64()
OFFSETS = {"start": INTEGER, "end": INTEGER}
VERDICT = {"label": TEXT, "score": NUMBER}


def _list_of(fields: Mapping[str, pa.DataType]) -> pa.DataType:
    return pa.list_(pa.struct(fields))


WORDS = {"word": TEXT, **OFFSETS, "weight": NUMBER}
STRUCTURES = {
    "aclt": {"tree": _list_of(WORDS | {"head": INTEGER})},
    "rilgnet": {
        "attention": _list_of(WORDS),
        "correlations": _list_of({"aspect": TEXT, **OFFSETS, "weight": NUMBER}),
        "rounds": _list_of(VERDICT | {"generated": TEXT}),
    },
}


def arrow_fields(model_type: str, labels: Sequence[str], asked: Collection[str]) -> Fields:
    """The fields of one result, where `asked` names the arguments that are on."""
    fields = {"aspect": TEXT, **OFFSETS}
    if "opinions" in asked:
        fields |= {"opinion": TEXT, "opinion_start": INTEGER, "opinion_end": INTEGER}
    fields |= VERDICT
    if "all_scores" in asked:
        fields["scores"] = pa.struct(dict.fromkeys(labels, NUMBER))
    if "topics" in asked:
        fields |= {"topic": TEXT, "topic_score": NUMBER}
    if "explain" in asked:
        fields |= {"evidence": _list_of(WORDS), **STRUCTURES[model_type]}
    # Any record may bring terms of its own. With opinions, each mention of a term has its own result.
    return fields if "opinions" in asked else fields | {"mentions": _list_of(fields)}


def result_schema(pipe: Any, **arguments: Any) -> pa.Schema:
    """The schema of a table with the one column `results`, which holds `pipe(texts, **arguments)`.

    A field that a result lacks, such as `mentions`, is null in the table.
    """
    call, config = pipe._prepare([], arguments), pipe.model.config
    settings = call.during | call.after | {"opinions": Run.of(call.during).opinions}
    asked = [name for name, value in settings.items() if value]
    return pa.schema({"results": _list_of(arrow_fields(config.model_type, config.labels, asked))})
