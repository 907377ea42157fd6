import json
import random

import pytest
import torch
from transformers import AutoModel

from aspect_sentiment.corpora.records import pair_of
from aspect_sentiment.processing.tagging import IGNORED
from aspect_sentiment.training import mixing
from aspect_sentiment.training.building import _check_phrases_differ
from aspect_sentiment.training.collating import Collator
from aspect_sentiment.training.features import make_examples
from aspect_sentiment.training.options import DataOptions
from support.tiny import SENTENCE, opinion_reviews, pairs_record, reviews

FULL = pairs_record(SENTENCE, ("pasta", "great"))


def taught(model, *records):
    """For the first record, how many targets of each head are known."""
    targets = Collator(model.processor)(make_examples(records, model.processor))["targets"]
    known = [int((targets[key][0] != IGNORED).sum()) for key in ("opinion_tags", "links", "pair_labels")]
    return [*known, int((targets["text_topics"][0] != IGNORED).any())]


def test_a_record_teaches_only_the_heads_that_it_annotates(build):
    model, spans = build(tagger=True, opinions=True, topics=True), 10 * 11 // 2
    named = FULL | {"opinion_coverage": "named", "topics": None}
    wordless = FULL | {"opinions": [FULL["opinions"][0] | {"opinion_start": None}], "opinion_coverage": "none"}
    assert taught(model, FULL) == [spans, 10, 1, 1]
    assert taught(model, reviews()[0], FULL) == [0, 0, 0, 0]
    assert taught(model, wordless, FULL) == [0, 0, 0, 1]
    assert taught(model, named, FULL) == [4 * 7, 10, 1, 0]  # only the spans that hold "great"
    assert taught(model, named) == [spans, 10, 1, 0]


@pytest.mark.parametrize(("scale", "warnings"), [(0, 1), (100, 0)])
def test_an_encoder_that_cannot_tell_phrases_apart_is_named_once(build, caplog, scale, warnings):
    model = build(opinions=True, topics=True)
    model.get_input_embeddings().weight.data[len(model.processor.tokenizer.all_special_ids) :] *= scale
    _check_phrases_differ(model, opinion_reviews())
    assert caplog.text.count("may learn no topic") == warnings


def test_each_pair_of_a_long_text_is_taught_once(build):
    whole = pairs_record("Slow.", (None, "Slow"))
    for row in opinion_reviews()[:12]:
        whole = mixing._join(whole, row, ". ")
    examples = make_examples([whole], build(opinions=True, max_length=32).processor)
    assert len(examples) > 3
    assert [pair for example in examples for pair in example.row.pairs] == list(map(pair_of, whole["opinions"]))


def test_joining_shifts_every_offset_and_keeps_unlike_records_apart():
    def marks(rows):
        spans = [(r["text"], span) for r in rows for each in r.get("opinions", ()) for span in pair_of(each) if span]
        return sorted(text[start:end] for text, (start, end) in spans)

    rows = opinion_reviews()[:20] + reviews()[:5] + [FULL | {"topics": ["pasta"]}]
    joined = mixing._join_some(rows, 1, random.Random(0))
    assert len(joined) == 10 + 3 + 1 and marks(joined) == marks(rows)


def test_a_joint_replaces_a_full_stop_unless_that_is_marked():
    second = pairs_record("Slow.", (None, "Slow"))
    assert mixing._join(pairs_record("Great.", (None, "Great")), second, ", but ")["text"] == "Great, but Slow."
    marked = {"text": "See Inc.", "aspects": [{"start": 4, "end": 8, "label": "neutral"}]}
    assert mixing._join(marked, second, ", but ")["text"] == "See Inc. Slow."


def test_a_translation_of_a_held_out_text_is_not_trained_on(monkeypatch):
    rows = reviews()
    translated = [row | {"text": f"Zeile {n}", "original": row["text"]} for n, row in enumerate(rows[:4])]
    splits = {"rest14": {"train": rows[10:12], "test": rows[:3]}, "mams": {"train": translated}}
    monkeypatch.setattr(mixing, "load_splits", lambda name, *_, **__: splits[name])
    assert mixing.load_run_data(DataOptions(dataset=["rest14", "mams"]), 0).sources[1].records == translated[3:]


def test_the_data_turns_the_heads_on_and_the_run_scores_them(train):
    folder = train("run", rows=opinion_reviews())
    assert {"eval_triplet_f1", "eval_topic_f1"} <= json.loads((folder / "all_results.json").read_text()).keys()
    assert "topics=[" in (folder / "README.md").read_text() and "Triplet F1" in (folder / "README.md").read_text()
    assert not AutoModel.from_pretrained(train("pairs", "--encoding", "pair", rows=opinion_reviews())).config.opinions
    with pytest.raises(SystemExit, match="--opinions needs training texts that mark opinion words"):
        train("plain", "--opinions", "true")


def test_heads_are_added_to_a_trained_model_on_request(train, trained, caplog):
    assert not AutoModel.from_pretrained(train("same", "--model", trained, rows=opinion_reviews())).config.opinions
    assert "pass --opinions true" in caplog.text
    flags = ["--model", trained, "--opinions", "true", "--topics", "true", "--head_learning_rate", 0]
    grown = AutoModel.from_pretrained(train("grown", *flags, rows=opinion_reviews()))
    assert grown.config.topics and torch.equal(grown.tagger.weight, AutoModel.from_pretrained(trained).tagger.weight)
