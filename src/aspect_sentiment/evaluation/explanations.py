"""How well explanations match the opinion words of TOWE (Fan et al., 2019), and ACLT's own tree analyses."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import networkx

from ..corpora.download import corpus_file
from ..corpora.public_formats import read_towe
from ..pipelines.explanations import explain_request
from ..pipelines.model_protocol import SentimentModel
from ..pipelines.result_fields import TreeNode
from ..processing.words import Span, overlaps

TOWE_FOLDERS = {"rest14": "14res", "lap14": "14lap"}
Opinion = tuple[str, Span, list[Span]]  # a text, an aspect, and that aspect's opinion words


def load_opinions(dataset: str, split: str, data_dir: Any = None) -> list[Opinion]:
    folder = TOWE_FOLDERS.get(dataset.removeprefix("aclt-"))
    if folder is None or split not in ("train", "test"):
        raise ValueError(f"Opinion words exist only for the train and test splits of {' and '.join(TOWE_FOLDERS)}.")
    return read_towe(corpus_file(f"towe/{folder}/{split}.tsv", data_dir))


def _overlaps(span: Span, others: Sequence[Span]) -> bool:
    return any(overlaps(span, other) for other in others)


def _nearest_word_hit(words: list[Span], aspect: Span, opinions: list[Span]) -> float:
    """The baseline: the word next to the aspect, on a side chosen at random."""
    neighbours = [w for w in words if w[1] <= aspect[0]][-1:] + [w for w in words if w[0] >= aspect[1]][:1]
    return fmean(_overlaps(word, opinions) for word in neighbours) if neighbours else 0.0


def _tree_measures(tree: list[TreeNode], aspect: Span, opinions: list[Span]) -> dict[str, float]:
    graph = networkx.Graph((index, node["head"]) for index, node in enumerate(tree) if node["head"] is not None)
    graph.add_nodes_from(range(len(tree)))
    inside, targets = (
        {index for index, node in enumerate(tree) if _overlaps((node["start"], node["end"]), spans)}
        for spans in ([aspect], opinions)
    )
    hops = networkx.multi_source_dijkstra_path_length(graph, inside)
    measures = {"root_in_aspect": float(any(tree[index]["head"] is None for index in inside))}
    return measures | ({"hops_to_opinion": fmean(hops[index] for index in targets)} if targets else {})


def analyse(model: SentimentModel, opinions: Sequence[Opinion], evidence: bool = True) -> dict[str, float]:
    """The share of aspects whose top evidence word, or nearest word, is an opinion word; for ACLT, the tree's shape."""
    by_text: dict[str, dict[Span, list[Span]]] = {}
    for text, aspect, words in opinions:
        by_text.setdefault(text, {})[aspect] = words
    measures: dict[str, list[float]] = {}
    for text, aspects in by_text.items():
        words = [(word.start, word.end) for word in model.processor.tokenize([text])[0].words if word.is_content]
        explained = explain_request(model, text, [(aspect, None) for aspect in aspects], evidence=evidence)
        for aspect in aspects:
            explanation, found = explained[aspect, None], {}
            if evidence:
                top = [(word["start"], word["end"]) for word in explanation["evidence"][:1]]
                found["top_evidence_is_opinion"] = float(any(_overlaps(word, aspects[aspect]) for word in top))
                found["nearest_word_is_opinion"] = _nearest_word_hit(words, aspect, aspects[aspect])
            if "tree" in explanation:
                found |= _tree_measures(explanation["tree"], aspect, aspects[aspect])
            for name, value in found.items():
                measures.setdefault(name, []).append(value)
    return {"opinion_aspects": sum(map(len, by_text.values()))} | {name: fmean(v) for name, v in measures.items()}
