import itertools
import json

import numpy as np
import pandas as pd
import pytest
from datasets import Dataset
from transformers import pipeline
from transformers.pipelines.pt_utils import KeyDataset

from aspect_sentiment.pipelines.batching import CPU_BATCH_TOKENS, POOL_TEXTS, batches_by_length
from support.checks import assert_same
from support.tiny import SENTENCE, reviews
from support.variants import VARIANTS

TEXTS = [SENTENCE, "Lovely pasta.", "No such thing here.", "The service was awful, and so was the pasta."]
NO_VERDICT = {"start": None, "end": None, "label": None, "score": None}


@pytest.fixture(scope="module", params=["shared", "pair", "guided"])
def pipe(build, request):
    return pipeline("aspect-sentiment", model=build(**VARIANTS[request.param] | {"tagger": False}), device="cpu")


def test_a_trained_model_tells_two_opinions_apart(trained_pipe):
    results = trained_pipe("The pasta was great but the service was slow.", aspects=["SERVICE", {"start": 4, "end": 9}])
    assert [(r["aspect"], r["start"], r["end"], r["label"]) for r in results] == [
        ("SERVICE", 28, 35, "negative"),
        ("pasta", 4, 9, "positive"),
    ]
    assert json.loads(json.dumps(results)) == results and results[0].keys() == {"aspect", *NO_VERDICT}


@pytest.mark.parametrize(
    "container",
    [list, tuple, np.array, lambda t: pd.Series(t, index=[9, 3, 3, 1]), lambda t: Dataset.from_dict({"t": t})["t"]],
)
def test_a_sequence_gives_a_list_in_its_order(pipe, container):
    assert_same(pipe(container(TEXTS), aspects="pasta"), [pipe(text, aspects=["pasta"]) for text in TEXTS])


@pytest.mark.parametrize(
    "stream", [iter, lambda t: (x for x in t), lambda t: KeyDataset(Dataset.from_dict({"t": t}), "t")]
)
def test_a_stream_gives_an_iterator(pipe, stream):
    results = pipe(stream(TEXTS), aspects="pasta")
    assert iter(results) is results
    assert_same(list(results), pipe(TEXTS, aspects="pasta"))


def test_an_endless_stream_is_read_one_pool_ahead(pipe):
    counter = itertools.count()
    assert next(pipe((SENTENCE for _ in counter), aspects="pasta"))[0]["label"]
    assert next(counter) <= POOL_TEXTS


def test_a_stream_keeps_the_results_before_a_bad_item(pipe):
    results = pipe(iter([SENTENCE, 7]), aspects="pasta")
    assert next(results)[0]["start"] == 4
    with pytest.raises(TypeError, match="Item 1"):
        next(results)


def test_nothing_in_nothing_out(pipe):
    assert pipe([]) == pipe(SENTENCE, aspects=[]) == pipe(None) == pipe("  ") == list(pipe(iter([]))) == []


def test_a_records_own_aspects_win(pipe):
    records = [{"text": SENTENCE, "aspects": aspects} for aspects in (["service"], [], None)]
    assert [[r["aspect"] for r in results] for results in pipe(records, aspects="pasta")] == [
        ["service"],
        [],
        ["pasta"],
    ]


def test_empty_cells_and_absent_terms_get_no_verdict(pipe):
    results = pipe(["", None, float("nan"), pd.NA, " \n", "antipasta", SENTENCE], aspects=["pasta"])
    assert results[:-1] == [[{"aspect": "pasta"} | NO_VERDICT]] * 6 and results[-1][0]["label"]
    assert pipe(None, aspects=[{"start": 0, "end": 4}]) == [{"aspect": ""} | NO_VERDICT]


def test_several_mentions_are_averaged(pipe):
    (result,) = pipe("The pasta was great. Later the Pasta was awful.", aspects="pasta", all_scores=True)
    first, second = result["mentions"]
    assert (first["start"], second["start"]) == (4, 31)
    assert_same(
        result["scores"], {label: (score + second["scores"][label]) / 2 for label, score in first["scores"].items()}
    )
    assert result["start"] == max(first, second, key=lambda mention: mention["scores"][result["label"]])["start"]
    assert result["score"] == max(result["scores"].values())


def test_results_depend_on_neither_batches_nor_order(pipe):
    records = reviews()
    expected = pipe(records)
    assert_same(pipe(records[::-1], batch_size=3)[::-1], expected)
    turned = pipe([record | {"aspects": record["aspects"][::-1] * 2} for record in records], batch_size=1)
    assert_same(turned, [results[::-1] * 2 for results in expected])


def test_a_long_text_loses_no_aspect(pipe):
    text = "The pasta was great. " * 80 + "and so on " * 100 + "slow service"
    pasta, service, whole = pipe(text, aspects=["pasta", "service", {"start": 0, "end": len(text)}])
    assert [mention["start"] for mention in pasta["mentions"]] == [4 + 21 * index for index in range(80)]
    assert (service["start"], service["end"]) == (len(text) - 7, len(text)) and service["label"] and whole["label"]


def test_offsets_may_cut_a_token(pipe):
    cut, whole = (pipe(SENTENCE, aspects={"start": start, "end": end})[0] for start, end in ((5, 8), (4, 9)))
    assert (cut["aspect"], cut["start"], cut["score"]) == ("ast", 5, whole["score"])


@pytest.mark.parametrize(
    ("inputs", "arguments", "error", "message"),
    [
        ([SENTENCE, "short"], {"aspects": [{"start": 4, "end": 9}]}, ValueError, "Item 1: offsets 4 to 9"),
        (SENTENCE, {"aspects": [{"start": -1, "end": 3}]}, ValueError, "offsets -1 to 3"),
        (SENTENCE, {"aspects": [{"start": 1.5, "end": 3}]}, TypeError, "whole numbers"),
        (SENTENCE, {"aspects": [None]}, TypeError, "an aspect must be"),
        ([SENTENCE, b"bytes"], {"aspects": "pasta"}, TypeError, "Item 1: a text must be a string, but is bytes"),
        (5, {"aspects": "pasta"}, TypeError, "is int"),
        ({"review": SENTENCE}, {}, ValueError, "'text' key"),
        (pd.DataFrame({"text": TEXTS}), {}, TypeError, "whole DataFrame"),
        (Dataset.from_dict({"text": TEXTS}), {}, TypeError, "whole Dataset"),
        (["x" * 1_000_001], {"aspects": "x"}, ValueError, "limit of 1,000,000"),
        ({"text": SENTENCE, "aspects": ["pasta"] * 10_001}, {}, ValueError, "limit of 10,000"),
        (SENTENCE, {}, ValueError, "Pass `aspects`"),
        (SENTENCE, {"aspect": "pasta"}, TypeError, "Unknown argument `aspect`"),
        (SENTENCE, {"aspects": "pasta", "batch_size": 0}, ValueError, "batch_size"),
        (SENTENCE, {"threshold": 2}, ValueError, "threshold"),
    ],
)
def test_bad_input_is_named(pipe, inputs, arguments, error, message):
    with pytest.raises(error, match=message):
        pipe(inputs, **arguments)


def test_arguments_given_at_creation_are_defaults(trained):
    pipe = pipeline("aspect-sentiment", model=trained, aspects="pasta", all_scores=True, batch_size=2)
    assert "scores" in pipe(SENTENCE)[0] and "scores" not in pipe(SENTENCE, all_scores=False)[0]
    assert [result["aspect"] for result in pipe(SENTENCE, "service")] == ["service"]


def test_batches_keep_to_the_budget_with_little_padding():
    lengths = [5 + (index * index) % 90 for index in range(2000)]
    batches = list(batches_by_length(lengths, "cpu"))
    sizes = [len(batch) * max(lengths[index] for index in batch) for batch in batches]
    assert sorted(index for batch in batches for index in batch) == list(range(2000))
    assert max(sizes) <= CPU_BATCH_TOKENS and sum(sizes) < 1.02 * sum(lengths)


@pytest.mark.cuda
def test_the_gpu_gives_the_cpus_results(trained):
    on_cpu, on_gpu = (pipeline("aspect-sentiment", model=trained, device=device) for device in ("cpu", "cuda"))
    assert_same(on_gpu(TEXTS, all_scores=True), on_cpu(TEXTS, all_scores=True), 1e-3)


def test_the_three_stages_run_one_by_one(trained_pipe):
    stages = trained_pipe._sanitize_parameters(aspects="service", explain=True, all_scores=True)
    assert trained_pipe.run_single(SENTENCE, *stages) == trained_pipe(
        SENTENCE, "service", explain=True, all_scores=True
    )
