import itertools
import json

import pytest
import torch
from transformers import pipeline

from aspect_sentiment.pipelines.trees import decode_tree
from support.tiny import SENTENCE


def test_the_evidence_is_the_opinion_word(trained_pipe):
    (result,) = trained_pipe("The wine list was awful.", explain=True)
    top = result["evidence"][0]
    assert (top["word"], top["start"], top["end"]) == ("awful", 18, 23) and 0.5 < top["weight"] <= 1
    assert json.loads(json.dumps(result)) == result


def test_the_tree_spans_the_words_from_a_root_in_the_aspect(trained_pipe):
    text = "We came on a Tuesday. " * 40 + SENTENCE
    (result,) = trained_pipe(text, aspects="service", explain=True)
    tree = result["tree"]
    assert all(text[node["start"] : node["end"]] == node["word"] for node in tree)
    assert [node["word"] for node in tree if node["head"] is None] == ["service"]


def test_decoding_finds_the_best_tree():
    edges = torch.rand(5, 5, generator=torch.Generator().manual_seed(0))

    def is_tree(heads):
        nodes = list(range(5))
        for _ in range(5):
            nodes = [heads[node] for node in nodes]
        return set(nodes) == {0}

    trees = [heads for heads in itertools.product([0], *[range(5)] * 4) if is_tree(heads)]
    best = max(trees, key=lambda heads: float(edges[list(heads[1:]), range(1, 5)].sum()))
    assert decode_tree(edges, torch.eye(5)[0]) == [None, *best[1:]]


def test_rilgnet_shows_its_rounds_and_correlations(build):
    pipe = pipeline("aspect-sentiment", model=build("rilgnet"))
    service, _, absent = pipe(SENTENCE, aspects=["service", "pasta", "soup"], explain=True)
    assert [other["aspect"] for other in service["correlations"]] == ["pasta", "service"]
    assert sum(word["weight"] for word in service["attention"]) == pytest.approx(1, abs=1e-5)
    assert [step["generated"] is None for step in service["rounds"]] == [True, False, False]
    assert service["rounds"][-1]["score"] == pytest.approx(service["score"], abs=1e-5)
    assert absent["evidence"] == []
