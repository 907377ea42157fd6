"""The pipeline's results as Arrow types, for tools that would otherwise guess them from the first batch."""

from collections.abc import Collection, Sequence
from typing import Any, get_args, get_origin, get_type_hints

import pyarrow as pa

from .pipelines.result_fields import Result, asked_for, result_parts, result_types, without_none

SCALARS = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


def _arrow_type(hint: Any, labels: Sequence[str], parts: Collection[str]) -> pa.DataType:
    if hint in SCALARS:
        return SCALARS[hint]
    if get_origin(hint) is dict:  # a probability for each label
        return pa.struct(dict.fromkeys(labels, pa.float64()))
    if get_origin(hint) is list:
        return pa.list_(_arrow_type(get_args(hint)[0], labels, parts))
    fields = result_types(parts) if hint is Result else get_type_hints(hint)
    inner = set(parts) - {"mentions"}  # a mention has none of its own
    return pa.struct({name: _arrow_type(without_none(field), labels, inner) for name, field in fields.items()})


def result_type(config: Any, asked: Collection[str]) -> pa.StructType:
    """The type of one result, where `asked` names the arguments that are on."""
    return _arrow_type(Result, config.labels, result_parts(config, asked))


def result_schema(pipe: Any, **arguments: Any) -> pa.Schema:
    """The schema of a table with the one column `results`, which holds `pipe(texts, **arguments)`.

    A field that a result lacks, such as `mentions`, is null in the table.
    """
    call, config = pipe._prepare([], arguments), pipe.model.config
    asked = asked_for(call.during | call.after)
    return pa.schema({"results": pa.list_(result_type(config, asked))})
