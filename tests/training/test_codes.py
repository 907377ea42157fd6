"""Learning from texts that are coded as a whole, and what such a model then says."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import pipeline

from aspect_sentiment import AspectSentimentTrainer, AspectSentimentTrainingArguments, result_schema
from aspect_sentiment.corpora.opinions import make_opinion
from aspect_sentiment.corpora.records import pair_of
from aspect_sentiment.modeling import opinion_heads
from aspect_sentiment.pipelines.judgements import Judgement
from aspect_sentiment.processing.words import WHOLE_TEXT
from aspect_sentiment.training import rewording, topic_draws
from aspect_sentiment.training.features import TopicMarks
from aspect_sentiment.training.placing import with_spans
from support.tiny import SENTENCE, THINGS, opinion_reviews, pairs_record

LABELS = ["negative", "neutral", "positive"]
PRAISE = [0.1, 0.2, 0.7]


def coded(text, *codes, question=None):
    """Each code is a topic, a label, and whether it is a request."""
    opinions = [make_opinion(WHOLE_TEXT, label, topic) | {"request": request} for topic, label, request in codes]
    fields = {"opinions": opinions, "opinion_coverage": "none", "topics": THINGS, "question": question}
    return {"text": text, "aspects": [], "exhaustive": False, **fields}


@pytest.fixture(scope="module")
def pipe(build, tmp_path_factory):
    """A tiny model that has learnt that a bare name is praise or a request, depending on the question."""
    model = build(tagger=True, opinions=True, topics=True, codes=True, questions=True, loud=False)
    model.get_input_embeddings().weight.data[len(model.processor.tokenizer.all_special_ids) :] *= 10
    answers = [coded(thing, (thing, "positive", False), question="great") for thing in THINGS]
    answers += [coded(thing, (thing, "negative", True), question="awful") for thing in THINGS]
    quiet = {"eval_strategy": "no", "save_strategy": "no", "disable_tqdm": True, "use_cpu": True}
    rates = {"learning_rate": 5e-3, "head_learning_rate": 5e-3, "freeze_embeddings": False, "num_train_epochs": 30}
    args = AspectSentimentTrainingArguments(str(tmp_path_factory.mktemp("codes")), **quiet, **rates)
    AspectSentimentTrainer(model, args, train_dataset=opinion_reviews()[::4] + answers * 6).train()
    return pipeline("aspect-sentiment", model=model)


def test_the_question_decides_what_a_bare_answer_means(pipe):
    def whole(item, **arguments):
        last = pipe(item, topics=THINGS, **arguments)[-1]
        return last["topic"], last["label"], last["request"]

    assert whole("staff", question="great") == ("staff", "positive", False)
    assert whole("staff", question="awful") == ("staff", "negative", True)
    assert whole({"text": "staff", "question": "awful"}, question="great") == ("staff", "negative", True)


def test_a_question_moves_no_offset_and_leaves_a_long_text_whole(pipe):
    text = f"{SENTENCE} " * 40
    results = pipe(
        text, aspects=[{"start": 4, "end": 9}, {"start": len(text) - 18, "end": len(text) - 11}], question="a " * 999
    )
    assert [(result["aspect"], result["label"] in LABELS) for result in results] == [("pasta", True), ("service", True)]


def test_a_request_is_never_praise(pipe, monkeypatch):
    monkeypatch.setattr(opinion_heads, "REQUEST_PRIOR", 50.0)
    results = pipe("The pasta was great.", opinions=True, all_scores=True)
    assert results and all(result["request"] and result["scores"]["positive"] == 0 for result in results)


def test_results_have_the_declared_fields_with_explanations_too(pipe):
    results = pipe("staff", topics=THINGS, question="awful", explain=True)
    declared = result_schema(pipe, topics=THINGS, explain=True).field("results").type.value_type.names
    assert "request" in declared and all(set(declared) - {"tree"} <= set(each) <= set(declared) for each in results)
    assert "request" not in pipe(SENTENCE)[0]


@pytest.mark.parametrize(("question", "message"), [(5, "must be a string"), ("?" * 10_001, "limit of 10,000")])
def test_a_bad_question_is_named(pipe, question, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pipe(SENTENCE, question=question)


def test_a_model_that_was_not_trained_on_questions_passes_over_them(topical_pipe):
    assert topical_pipe(SENTENCE, opinions=True, question="awful") == topical_pipe(SENTENCE, opinions=True)


@pytest.mark.parametrize("kind", ["bert", "roberta"])  # the second would spell an emoji in bytes
def test_normalising_reads_emoji_by_name_and_passes_over_a_final_stop(build, kind):
    processor = build(encoder=kind, normalise=True).processor
    bare, stopped, emoji, named, lone = processor.tokenize(["slow", "slow. ", "slow👎", "slow thumbs down sign", "."])
    assert bare.ids == stopped.ids and emoji.ids == named.ids and len(lone.ids) == 1
    assert [(word.start, word.end) for word in emoji.words] == [(0, 4), (4, 5)]


def test_the_codes_overrule_the_teachers_labels():
    record = coded("Better pasta", ("pasta", "negative", True)) | {"codebook": "any"}
    placed = with_spans(record, [Judgement((7, 12), None, PRAISE), Judgement((7, 12), (0, 6), PRAISE)], LABELS)
    pair, code = placed["opinions"]
    assert (pair_of(pair), pair["label"], pair["request"], pair["topic"]) == (((7, 12), (0, 6)), "negative", True, None)
    assert code == record["opinions"][0] and placed["aspects"][0]["probabilities"][2] == 0
    assert placed["opinion_coverage"] == "all"


def test_what_the_teacher_misses_is_not_taught_as_absent_and_what_it_imagines_is():
    missed = with_spans(coded("Rang them twice", ("service", "negative", False)), [], LABELS)
    assert (missed["opinion_coverage"], missed["exhaustive"]) == ("some", False)
    imagined = with_spans(coded("Good morning"), [Judgement(None, (0, 4), PRAISE)], LABELS)
    assert (imagined["opinions"], imagined["opinion_coverage"]) == ([], "all")


@given(seed=st.integers(0, 10_000), record=st.sampled_from(opinion_reviews()))
def test_a_typo_leaves_every_mark_on_its_own_words(seed, record):
    def marked(record):
        return [record["text"][slice(*span)] for each in record["opinions"] for span in pair_of(each) if span]

    changed = rewording._with_typo(record, random.Random(seed))
    assert all(f" {words} " in f" {changed['text'].replace('.', ' ')} " for words in marked(changed))
    assert [words[0] for words in marked(changed)] == [words[0] for words in marked(record)]


def test_a_text_made_into_a_post_keeps_its_marks():
    post = rewording._as_post(pairs_record("slow pasta", ("pasta", "slow")), random.Random(0))
    marked = [post["text"][slice(*span)] for span in pair_of(post["opinions"][0])]
    assert post["text"].index("@") < post["text"].index("slow") and marked == ["pasta", "slow"]


def test_pros_and_cons_are_asked_in_many_ways_and_a_short_answer_always():
    records = rewording.reworded([coded("staff", question="cons")] * 200, noise=False, questions=True)
    assert {record["question"] for record in records} == set(rewording.QUESTIONS["cons"])


def test_a_batch_is_offered_a_part_of_its_codebook_in_varying_words():
    codebook = topic_draws.read_codebook("uber/fine")
    first, *_ = names = (*codebook, "overall")
    marks = TopicMarks(names, "uber/fine", {first}, [])
    offers = [topic_draws.draw_topics([marks, None], random.Random(seed)) for seed in range(200)]
    assert all("overall" in offer and len(offer) <= topic_draws.MAX_OFFERED + 1 and not none for offer, none in offers)
    wordings = [next((phrase for phrase, own in offer.items() if first in own), None) for offer, _ in offers]
    entry = codebook[first]
    assert {first, entry.parent, *entry.other_names, f"{first}: {entry.description}", None} <= set(wordings)
    assert wordings.count(None) < 50
