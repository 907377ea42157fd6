import pyarrow as pa
import pytest
from datasets import Dataset, Features
from transformers import pipeline

from aspect_sentiment import result_schema
from aspect_sentiment.runtime.export import export_onnx
from support.checks import assert_same, without_nulls
from support.tiny import SENTENCE, THINGS

TWICE = "The pasta was great. The pasta was awful."
INPUTS = ["", f"Slow. {SENTENCE}", {"text": TWICE, "aspects": ["pasta", "soup"]}]


def paths(value, path=()):
    """The path to every field of a JSON value or of an Arrow type."""
    if isinstance(value, pa.DataType):
        is_list, is_struct = pa.types.is_list(value), pa.types.is_struct(value)
        value = [value.value_type] if is_list else {field.name: field.type for field in value} if is_struct else None
    if isinstance(value, dict):
        return {path}.union(*(paths(inner, (*path, name)) for name, inner in value.items()))
    return {path}.union(*(paths(inner, path) for inner in value)) if isinstance(value, list) else {path}


@pytest.mark.parametrize("architecture", ["aclt", "rilgnet"])
@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"all_scores": True, "explain": True},
        {"opinions": True, "explain": False},
        {"topics": THINGS, "all_scores": True, "explain": True},
    ],
)
def test_the_schema_has_exactly_the_fields_of_the_results(topical_pipe, build, architecture, arguments):
    pipe = topical_pipe
    if architecture == "rilgnet":
        pipe = pipeline("aspect-sentiment", model=build("rilgnet", tagger=True, opinions=True, topics=True))
    results, schema = pipe(INPUTS, **arguments), result_schema(pipe, **arguments)
    assert paths(schema.field("results").type) == paths(results)
    assert without_nulls(pa.table({"results": results}, schema)["results"].to_pylist()) == without_nulls(results)


def test_the_schema_follows_the_defaults_of_the_pipeline_and_checks_the_arguments(topical, topical_pipe):
    pipe = pipeline("aspect-sentiment", model=topical, topics=THINGS, all_scores=True)
    assert result_schema(pipe, all_scores=False) == result_schema(topical_pipe, topics=THINGS)
    with pytest.raises(TypeError, match="Unknown argument `topic`"):
        result_schema(pipe, topic="pasta")


@pytest.mark.parametrize("processes", [None, 2])
def test_datasets_can_map_when_the_first_batches_lack_aspects_and_mentions(trained_pipe, tmp_path, processes):
    export_onnx(trained_pipe.model, tmp_path)
    pipe = pipeline("aspect-sentiment", model=str(tmp_path))
    data = Dataset.from_dict({"text": ["", SENTENCE, TWICE, None], "aspects": [None, None, ["pasta"], ["pasta"]]})
    mapped = data.map(
        lambda texts, terms: {"results": pipe([{"text": texts[0], "aspects": terms[0]}])},
        input_columns=["text", "aspects"],
        features=Features(data.features | Features.from_arrow_schema(result_schema(pipe))),
        batched=True,
        batch_size=1,
        num_proc=processes,
    )
    assert_same(without_nulls(list(mapped["results"])), without_nulls(pipe(data.to_list())))
    assert mapped[0]["results"] == [] and len(mapped[2]["results"][0]["mentions"]) == 2
