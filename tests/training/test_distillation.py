import numpy as np
import pytest
import torch
from transformers import AutoModel

from aspect_sentiment.corpora.opinions import make_opinion
from aspect_sentiment.corpora.records import make_record, pair_of
from aspect_sentiment.modeling.topic_head import TopicHead
from aspect_sentiment.processing.tagging import IGNORED
from aspect_sentiment.processing.words import WHOLE_TEXT
from aspect_sentiment.training import mixing
from aspect_sentiment.training.collating import Collator
from aspect_sentiment.training.distillation import Teacher
from aspect_sentiment.training.features import make_examples
from aspect_sentiment.training.options import DataOptions
from aspect_sentiment.training.statements import as_statements
from support.tiny import SENTENCE, THINGS, opinion_reviews, pairs_record, reviews

LABELS = ["negative", "neutral", "positive"]
RAW = [make_record(text, []) for text in ("Slow. The pasta was great.", SENTENCE)]


@pytest.fixture
def teacher(topical):
    return Teacher(AutoModel.from_pretrained(topical), LABELS, 0.4, 1.0, opinions=True, topics=THINGS, raw_texts=90)


def test_a_teacher_marks_raw_texts_and_softens_gold_labels(teacher):
    found = teacher.label(RAW)[0]["opinions"]
    expected = pairs_record(RAW[0]["text"], (None, "Slow"), ("pasta", "great"))["opinions"]
    assert [(pair_of(each), each["label"]) for each in found] == [(pair_of(each), each["label"]) for each in expected]
    right = pairs_record(SENTENCE, ("pasta", "great"))
    wrong = right | {"opinions": [right["opinions"][0] | {"label": "negative"}]}
    assert teacher.soften([wrong])[0]["opinions"][0]["probabilities"] == pytest.approx([0.6, 0, 0.4], abs=0.03)


def test_each_taught_cosine_reaches_the_pair_and_the_phrase_that_it_is_of(teacher):
    model, records = teacher.model, teacher.label(RAW)
    batch = Collator(model.processor)(make_examples(records, model.processor))
    targets = batch["targets"]
    with torch.no_grad():
        states = model.encode(batch["input_ids"], batch["attention_mask"])
        vectors = model.read_pairs(states, batch["text_mask"], targets["pair_spans"]).topic_vectors
        own = vectors @ torch.cat([model.embed(**group) for group in targets["topic_phrases"]]).T
    known = targets["cosines"] != IGNORED
    assert known.sum() == sum(len(record["opinions"]) * len(record["phrases"]) for record in records) > 40
    np.testing.assert_allclose(targets["cosines"][known], own[known], atol=1e-3)


def test_a_few_raw_texts_need_only_a_few_phrases(teacher):
    assert 80 < len(teacher.maker.phrases) <= 90 + len(THINGS) + 1


def test_the_taught_loss_is_least_at_the_teachers_cosines_and_passes_over_the_unknown():
    taught = torch.tensor([[[0.6, 0.2, IGNORED], [IGNORED] * 3]])
    same = torch.tensor([[[0.6, 0.2, 0.9], [0.1, 0.5, 0.3]]], requires_grad=True)
    TopicHead.taught_loss(same, taught).backward()
    assert same.grad.abs().max() < 1e-4
    for other in (same[..., [1, 0, 2]], same + 0.2):  # in another order, and at another level
        assert TopicHead.taught_loss(other, taught) > TopicHead.taught_loss(same, taught) + 0.05


def test_a_teachers_verdict_on_a_whole_text_is_learnt_as_it_is(build):
    verdict = make_opinion(WHOLE_TEXT, "negative") | {"probabilities": [0.5, 0.4, 0.1], "request": True}
    record = pairs_record(SENTENCE, ("pasta", "great"))
    model = build(opinions=True, topics=True, codes=True)
    (example,) = make_examples([record | {"opinions": [*record["opinions"], verdict]}], model.processor)
    assert example.row.pairs[1:] == [WHOLE_TEXT]
    assert (example.pair_labels.soft[1], example.requests) == ([0.5, 0.4, 0.1], [0, 1])


def test_a_student_trains_on_a_file_of_raw_texts(train, topical, tmp_path):
    (tmp_path / "raw.txt").write_text(f"{SENTENCE} Slow.\n\nHello\n")
    student = train("student", "--teacher", topical, "--unlabelled", tmp_path / "raw.txt", rows=opinion_reviews())
    config = AutoModel.from_pretrained(student).config
    assert config.topics and "raw.txt, as raw text" in [corpus["name"] for corpus in config.provenance["data"]]


def test_long_raw_texts_are_cut_into_statements_that_keep_every_word_and_the_question():
    text = " ".join(f"Table {number} was laid, at last." for number in range(40))
    statements = as_statements([make_record(each, []) | {"question": "cons"} for each in (text, "One. Two.")])
    assert " ".join(each["text"] for each in statements) == f"{text} One. Two."
    assert len(statements) > 14 and statements[-1]["text"] == "One. Two."
    assert {each["question"] for each in statements} == {"cons"}


def test_a_held_out_text_is_not_taught_whole_or_as_a_statement(tmp_path, monkeypatch):
    long, short = "It rained all day. " * 9 + "We stayed in.", "The " + "very " * 90 + "best."
    splits = {"train": reviews(), "test": [make_record(long, []), make_record(short, [])]}
    monkeypatch.setattr(mixing, "load_splits", lambda *_, **__: splits)
    (tmp_path / "raw.txt").write_text(f"{long}\n{short} Kept.\n")
    (source,) = mixing.load_run_data(DataOptions(["rest14"], unlabelled=[str(tmp_path / "raw.txt")]), 0).unlabelled
    assert [record["text"] for record in source.records] == ["Kept."]
