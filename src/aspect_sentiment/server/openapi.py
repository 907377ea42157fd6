"""What the OpenAPI page says of `POST /`. It only describes: the pipeline does the checking."""

from typing import Any

import pyarrow as pa

from ..arrow_schema import result_type

Schema = dict[str, Any]


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _object(properties: Schema, *required: str) -> Schema:
    return {"type": "object", "properties": properties, "required": list(required)}


def _json(schema: Schema, **more: Any) -> Schema:
    return {"content": {"application/json": {"schema": schema, **more}}}


def _from_arrow(kind: pa.DataType) -> Schema:
    if pa.types.is_list(kind):
        return _array(_from_arrow(kind.value_type))
    if pa.types.is_struct(kind):
        return _object({field.name: _from_arrow(field.type) for field in kind}) | {"type": ["object", "null"]}
    return {"type": [{"string": "string", "int64": "integer", "double": "number"}[str(kind)], "null"]}


STRING = {"type": "string"}
SPAN = _object({"start": {"type": "integer"}, "end": {"type": "integer"}}, "start", "end")
ASPECTS = _array({"anyOf": [STRING, SPAN]}) | {"description": "Terms and spans. By default the model finds them."}
TEXT = {"type": ["string", "null"]}
ITEM = {"anyOf": [TEXT, _object({"text": TEXT, "aspects": ASPECTS}, "text")]}
PARAMETERS = {
    "aspects": ASPECTS,
    "question": STRING,
    "opinions": {"type": "boolean", "description": "A result for each opinion, whether or not it names an aspect."},
    "topics": {
        "anyOf": [_array(STRING), {"type": "object", "additionalProperties": _array(STRING)}],
        "description": "Names, or names with example phrases. Implies `opinions`, and adds each one's topic.",
    },
    "threshold": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1, "description": "Lower finds more."},
    "all_scores": {"type": "boolean", "description": "Adds the probability of each label."},
    "explain": {"type": "boolean", "description": "Adds the evidence words and the model's own structure. Slow."},
    "batch_size": {"type": "integer", "minimum": 1, "description": "A cap on the encoder inputs in one batch."},
}
BODY = _object({"inputs": {"anyOf": [ITEM, _array(ITEM)]}, "parameters": _object(PARAMETERS)}, "inputs")
EXAMPLE = {"inputs": "The pasta was great but the service was slow.", "parameters": {"aspects": ["pasta", "service"]}}
REFUSALS = {
    "400": "The body, a text or a parameter is wrong.",
    "408": "The body came too slowly.",
    "413": "The request is over a limit.",
    "503": "Too many requests are waiting. Try again.",
}


def describe_operation(config: Any) -> Schema:
    fields: dict[str, pa.DataType] = {}
    for asked in (PARAMETERS, PARAMETERS.keys() - {"opinions", "topics"}):
        fields |= {field.name: field.type for field in result_type(config, asked)}
    results = _array(_object({name: _from_arrow(kind) for name, kind in fields.items()}, "aspect", "label", "score"))
    answer = {"description": "The results of one text, or a list with those of each text."}
    responses = {status: {"description": why} | _json(_object({"error": STRING})) for status, why in REFUSALS.items()}
    return {
        "requestBody": {"required": True} | _json(BODY, example=EXAMPLE),
        "responses": {"200": answer | _json({"anyOf": [results, _array(results)]})} | responses,
    }
