"""Naming, in a made-up space where each word has an axis and a phrase is the sum of its words."""

import torch
from torch.nn import functional

from aspect_sentiment.topics.naming import Remark, describe_clusters, drop_generic_aspects, with_common_spelling

AXES = {"comfort": 0, "comfy": 0, "hard": 0, "wifi": 1, "internet": 1, "good": 2, "chair": 3, "slow": 4}


def embed(phrases):
    vectors = torch.zeros(len(phrases), 6)
    for vector, phrase in zip(vectors, phrases, strict=True):
        for word in phrase.split():
            vector[AXES.get(word, 5)] += 1
    return functional.normalize(vectors)


def test_a_dominant_aspect_is_the_product_in_any_of_its_spellings():
    others = [Remark(0, f"part {number}", None) for number in range(20)]
    remarks, product = with_common_spelling([Remark(0, "chair", "hard")] * 4 + [Remark(1, "chairs", None)] * 2 + others)
    assert product == "chair" and remarks[5].aspect == "chair"
    assert with_common_spelling([Remark(0, "chair", "hard")] * 4 + others)[1] is None


def test_groups_with_one_name_merge_and_neither_the_product_nor_a_verdict_describes_them():
    said = [("chair", "comfy")] * 5 + [(None, "hard")] * 5 + [("wifi", "good")] * 4 + [("internet", "slow")]
    remarks, vectors = [Remark(0, *each) for each in said], embed(["comfort"] * 10 + ["wifi"] * 5)
    topics = describe_clusters(embed, torch.arange(15).split(5), remarks, vectors, "chair")
    assert topics == {"wifi": [], "comfort": ["comfy chair"]}


def test_an_aspect_whose_opinions_are_of_the_whole_thing_is_dropped():
    remarks = [Remark(0, "them", "love"), Remark(1, "them", "comfy"), Remark(1, "wifi", "slow")]
    kept = drop_generic_aspects(remarks, embed(["good", "comfy", "wifi"]), embed(["good"])[0])
    assert [remark.aspect for remark in kept] == [None, None, "wifi"]
