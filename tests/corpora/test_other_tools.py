import json
from types import SimpleNamespace

import pytest

from aspect_sentiment import load_aspect_dataset
from aspect_sentiment.analysis.layout import flat_fields, flat_rows, nested_rows
from aspect_sentiment.corpora.label_studio import label_studio_task
from aspect_sentiment.corpora.records import pair_of
from aspect_sentiment.tables.writing import write_rows
from support.tiny import record

TEXT = "Great soup, but the wine list was short."
PLAIN = record(TEXT, soup="positive", wine_list="negative")
EMOJI = "😀😀😀😀 tea tea, nice"


@pytest.fixture
def load(tmp_path):
    def load(name, content=None):
        if isinstance(content, list):
            content = json.dumps(content, indent=1) if name.endswith(".json") else "\n".join(map(json.dumps, content))
        if content is not None:
            (tmp_path / name).write_text(content, encoding="utf-8")
        return list(load_aspect_dataset(tmp_path / name, validation_size=0)["train"])

    return load


def said(row):
    words = [[span and row["text"][slice(*span)] for span in pair_of(each)] for each in row["opinions"]]
    return [(*pair, each["label"], each["topic"]) for pair, each in zip(words, row["opinions"], strict=True)]


def region(words, *labels, text=TEXT, start=None, kind="labels", tag="label"):
    start = text.index(words) if start is None else start
    value = {"start": start, "end": start + len(words), "text": words, kind: list(labels)}
    return {"id": words, "from_name": tag, "to_name": "text", "type": kind, "value": value}


def relation(one, other, *labels):
    return {"type": "relation", "from_id": one, "to_id": other, "direction": "right", "labels": list(labels)}


def task(*results, text=TEXT):
    return {"id": 1, "data": {"review": text, "branch": "Quay"}, "annotations": [{"result": list(results)}]}


def atepc(soup, wine):
    tags = ["O -100", f"B-ASP {soup}", *["O -100"] * 3, f"B-ASP {wine}", f"I-ASP {wine}", *["O -100"] * 3]
    return "".join(map("{} {}\n".format, TOKENS.split(), tags)) + "\n"


TOKENS = "Great soup , but the wine list was short ."
STARS = {"type": "choices", "from_name": "stars", "value": {"choices": ["3"]}}
SAME_ASPECTS = {
    "studio.json": [task(region("soup", "Positive"), region(" wine list ", "NEGATIVE"), STARS)],
    "choices.json": [
        task(region("soup", "Aspect"), region("soup", "positive", kind="choices"), region("wine list", "negative"))
    ],
    "doccano.jsonl": [{"id": 1, "text": TEXT, "label": [[6, 10, "positive"], [20, 29, "negative"]], "Comments": []}],
    "train.atepc": atepc("Positive", -100) + atepc(-999, "Negative"),
    "signed.txt": atepc(1, -1),
    "one.inference": "Great [B-ASP]soup[E-ASP], but the [B-ASP]wine list[E-ASP] was short. $LABEL$ Positive, Negative",
    "two.txt": f"{TEXT.replace('soup', '[B-ASP]soup[E-ASP]')} $LABEL$ Positive\n\n"
    f"{TEXT.replace('wine list', '[B-ASP]wine list[E-ASP]')} $LABEL$ Negative\n",
    "wordless.txt": f"{TOKENS}####[([1], [], 'POS'), ([5, 6], [], 'NEG')]",
    "list.json": [PLAIN],
}


@pytest.mark.parametrize("name", SAME_ASPECTS)
def test_every_tool_gives_the_same_aspects(load, name):
    assert load(name, SAME_ASPECTS[name]) == [PLAIN]


ENTITIES = [(7, 0, 5, "Opinion"), (8, 6, 10, "Aspect"), (9, 20, 29, "negative"), (3, 34, 39, "opinion")]
SAME_PAIRS = {
    "studio.json": [
        task(
            region("Great", "opinion-positive"), region("soup", "aspect"), relation("Great", "soup"),
            region("wine list", "Aspect"), region("short", "Opinion"), relation("wine list", "short", "Negative"),
        )
    ],
    "doccano.jsonl": [
        {
            "text": TEXT,
            "entities": [dict(zip(("id", "start_offset", "end_offset", "label"), e, strict=True)) for e in ENTITIES],
            "relations": [{"from_id": 7, "to_id": 8, "type": "positive"}, {"from_id": 9, "to_id": 3, "type": "about"}],
        }
    ],
    "aste.txt": f"{TOKENS}####[([1], [0], 'POS'), ([5, 6], [8], 'NEG')]\n",
}  # fmt: skip


@pytest.mark.parametrize("name", SAME_PAIRS)
def test_relations_and_triplets_are_opinions(load, name):
    (row,) = load(name, SAME_PAIRS[name])
    assert said(row) == [("soup", "Great", "positive", None), ("wine list", "short", "negative", None)]
    assert (row["text"], row["aspects"], row["opinion_coverage"]) == (TEXT, PLAIN["aspects"], "named")


@pytest.mark.parametrize(
    ("name", "marks"),
    [
        ("acos.tsv", "\t5,7 DRINKS#STYLE_OPTIONS 0 8,9\t-1,-1 FOOD#QUALITY 2 0,1"),
        ("quads.txt", "####[['wine list', 'drinks', 'negative', 'short'], ['NULL', 'food', 'positive', 'Great']]"),
    ],
)
def test_quadruples_have_topics_and_unnamed_aspects(load, name, marks):
    (row,) = load(name, TOKENS + marks)
    assert said(row) == [("wine list", "short", "negative", "drinks"), (None, "Great", "positive", "food")]
    assert (row["opinion_coverage"], row["topics"]) == ("all", ["drinks", "food"])


@pytest.mark.parametrize(
    ("name", "content", "start"),
    [
        ("units.json", [task(region("tea", "good", start=13), text=EMOJI)], 9),
        ("characters.json", [task(region("tea", "good", start=5), text=EMOJI)], 5),
        ("breaks.json", [task(region("tea", "good", start=4), text="a\r\nb\r\ntea")], 6),
        ("doccano.jsonl", [{"text": EMOJI, "label": [[9, 12, "good"]]}], 5),
        ("rows.jsonl", [{"text": EMOJI, "aspect": "tea", "start": 13, "end": 16, "label": "good"}], 9),
    ],
)
def test_offsets_do_not_drift(load, caplog, name, content, start):
    assert load(name, content)[0]["aspects"] == [{"start": start, "end": start + 3, "label": "good"}]
    assert not caplog.text


def test_untouched_doccano_examples_are_left_out(load, caplog):
    untouched = {"id": 2, "text": "The tea was cold.", "label": [], "Comments": []}
    assert load("doccano.jsonl", [untouched, *SAME_ASPECTS["doccano.jsonl"]]) == [PLAIN]
    assert "left out 1 examples without a span" in caplog.text


def test_spans_that_cut_words_are_reported(load, caplog):
    load("a.jsonl", [{"text": TEXT, "label": [[7, 10, "good"], [20, 29, "bad"]]}])
    assert "1 spans begin or end inside a word, such as 'oup'" in caplog.text


def test_only_submitted_annotations_count(load, caplog):
    def annotation(label, **facts):
        return {"result": [region("soup", label)], **facts}

    tasks = [
        [annotation("new", updated_at="2025-02"), annotation("old", updated_at="2025-01")],
        [annotation("true", ground_truth=True), annotation("new", updated_at="2025-02")],
        [annotation("skipped", was_cancelled=True)],
        [],
    ]
    rows = load("a.json", [task() | {"annotations": each, "predictions": [annotation("guess")]} for each in tasks])
    assert [row["aspects"][0]["label"] for row in rows] == ["new", "true"]
    assert "left out 2 tasks" in caplog.text and "2 tasks have several annotations" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.json",
            [task(), task(region("soup", "good", start=20))],
            "task 2: offsets 20 to 24 mark 'wine', not 'soup'",
        ),
        ("a.json", [task(region("soup", "aspect"))], "'soup' has no polarity"),
        ("a.json", [task(region("soup", "good", "bad"))], "several polarities: bad, good"),
        ("a.json", [task(region("soup", "good"), relation("soup", "gone"))], "names a span that does not exist"),
        ("a.json", [task(region("soup", "a"), region("Great", "a"), relation("soup", "Great"))], "labelled `opinion`"),
        ("a.json", [task({"type": "labels"})], "task 1: this is not a task .* no 'value'"),
        ("a.json", [label_studio_task(TEXT, [])], "no annotated task"),
        ("a.json", [{"text": TEXT, "label": [region("soup", "good")["value"]]}], "not JSON-MIN"),
        ("a.json", '[{"text": "Tea"},\n', "line 2: expected one JSON object"),
        ("a.jsonl", [{"text": "Tea", "label": [[0, 9, "good"]]}], "line 1: offsets 0 to 9"),
        ("a.atepc", "Hot O -100\n\nHot O -100\ntea I-ASP good\n", "line 3: 'tea' is tagged I-ASP"),
        ("a.atepc", "tea B-ASP\n", "line 1: expected a word"),
        ("a.txt", "[B-ASP]Tea[E-ASP] and [B-ASP]jam[E-ASP] $LABEL$ good", "2 aspects are marked, but 1 labels"),
        ("a.txt", "[B-ASP]Tea $LABEL$ good", r"needs one \[E-ASP\]"),
        ("a.txt", "Hot tea####[([2], [0], 'POS')]", "line 1: words 2 to 2 are not among the text's 2"),
        ("a.txt", "Hot tea####[]\nHot tea####[([1], [0]", "line 2: this is not a line of ASTE or ACOS"),
        ("a.tsv", "Hot tea\t1,2 TEA#HEAT 3 0,1", "line 1: expected `start,end"),
    ],
)
def test_a_bad_export_is_reported_with_its_place_and_cause(load, name, content, message):
    with pytest.raises(ValueError, match=message):
        load(name, content)


def result(aspect, label, opinion=None, topic=None, text=TEXT):
    def offsets(words):
        return (text.index(words), text.index(words) + len(words)) if words and label else (None, None)

    names = ("aspect", "start", "end", "opinion", "opinion_start", "opinion_end", "label", "score", "topic")
    return dict(
        zip(names, (aspect, *offsets(aspect), opinion, *offsets(opinion), label, label and 0.9, topic), strict=True)
    )


def submitted(made):
    return {"data": made["data"], "annotations": made["predictions"]}


def test_a_pre_annotation_has_the_shape_that_label_studio_imports():
    made = label_studio_task("😀 Hot tea", [result("tea", "positive", "Hot", text="😀 Hot tea"), result("jam", None)])
    tags = {"from_name": "label", "to_name": "text", "type": "labels"}
    assert made["data"] == {"text": "😀 Hot tea"}
    assert made["predictions"][0]["result"] == [
        {"id": "r1", **tags, "value": {"start": 2, "end": 5, "text": "Hot", "labels": ["opinion positive"]}},
        {"id": "r2", **tags, "value": {"start": 6, "end": 9, "text": "tea", "labels": ["aspect"]}},
        {"type": "relation", "from_id": "r1", "to_id": "r2", "direction": "right"},
    ]


def test_accepted_pre_annotations_load_back(load):
    marks = [
        ("soup", "Great", "positive", "food"),
        ("wine list", "Great", "negative", "drinks"),
        ("wine list", "short", "negative", None),
        (None, "but", "neutral", None),
        ("the", None, "neutral", "food"),
    ]
    made = label_studio_task(TEXT, [result(aspect, label, words, topic) for aspect, words, label, topic in marks])
    assert said(load("a.json", [submitted(made)])[0]) == marks
    mentions = [result("soup", "positive"), result("wine list", "negative")]
    assert load("b.json", [submitted(label_studio_task(TEXT, [mentions[0] | {"mentions": mentions}]))]) == [PLAIN]


@pytest.mark.parametrize("opinions", [False, True])
@pytest.mark.parametrize("extra", [{}, {"label": "5 stars", "predictions": "rain"}])
def test_the_json_lines_of_predict_load_as_its_tables_do(load, tmp_path, opinions, extra):
    fields = flat_fields(["opinions"] if opinions else [], [])
    results = [result("soup", "positive", "Great"), result("wine list", "negative", "short"), result("jam", None)]
    analysed = [
        ({"review": TEXT, **extra}, [{name: each[name] for name in fields} for each in results]),
        ({"review": "We came by bus.", **extra}, []),
    ]
    types = {name: {str} for name in analysed[0][0]}
    analysed = [(SimpleNamespace(cells=cells), found) for cells, found in analysed]
    write_rows(tmp_path / "a.jsonl", types, nested_rows(types, analysed))
    write_rows(tmp_path / "a.csv", *flat_rows(types, analysed, fields))
    first, second = load("a.jsonl")
    assert (first["aspects"], second["aspects"], "opinions" in first) == (PLAIN["aspects"], [], opinions)
    assert load("a.csv") == [first, second]


def test_predictions_replace_the_labels_of_their_input_with_a_warning(load, caplog):
    (row,) = load("a.jsonl", [PLAIN | {"predictions": [result("soup", "neutral")]}])
    assert row == record(TEXT, soup="neutral") and "1 rows have labels of their own" in caplog.text
