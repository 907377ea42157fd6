import json
from pathlib import Path

import pytest

from aspect_sentiment import find_topics, load_aspect_dataset
from aspect_sentiment.topics.files import read_topics, topics_of_text
from support.checks import as_said, saved_results, write_jsonl
from support.tiny import THINGS, opinion_reviews

TEXTS = ["Slow. The pasta was great.", "We came on a Tuesday.", "The pasta was great but slow."]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv", "xlsx", "parquet"])
def test_every_format_holds_opinions_and_topics(command, topical, topical_pipe, suffix):
    source = write_jsonl(Path("a.jsonl"), [{"text": text, "topic": "mine"} for text in TEXTS])
    Path("topics.yaml").write_text("pasta: [great pasta]\n")
    command(
        "predict", "-i", source, "-o", f"b.{suffix}", "--topics", "topics.yaml", "-t", "service", "--model", topical
    )
    expected = topical_pipe(TEXTS, topics={"pasta": ["great pasta"], "service": []})
    rows, saved = zip(*saved_results(f"b.{suffix}"), strict=True)
    assert list(saved) == list(map(as_said, expected))
    assert [row["topic"] for row in rows] == ["mine"] * 3
    if suffix != "jsonl":
        record = load_aspect_dataset(f"b.{suffix}", validation_size=0)["train"][0]
        assert [(each["opinion_start"], each["topic"]) for each in record["opinions"]] == [
            (0, "service"),
            (20, "pasta"),
        ]


def test_the_columns_are_those_that_were_asked_for(command, topical):
    def header(*flags):
        return command("predict", TEXTS[0], "--format", "csv", "--model", topical, *flags).split()[0]

    assert header() == "row,text,aspect,start,end,label,score"
    assert header("--opinions") == "row,text,aspect,start,end,opinion,opinion_start,opinion_end,label,score"
    printed = command("predict", TEXTS[0], "--topic", "pasta", "--model", topical)
    assert '\n  "Slow": negative' in printed and '\n  pasta, "great": positive' in printed and "[pasta]" in printed


def test_proposed_topics_are_a_file_for_predict_and_ignore_the_order(command, topical, topical_pipe):
    texts = [row["text"] for row in opinion_reviews()]
    command("topics", write_jsonl(Path("a.jsonl"), [{"text": t} for t in texts]), "-o", "t.yaml", "--model", topical)
    found = find_topics(reversed(texts * 2), model=topical_pipe)
    written = read_topics(Path("t.yaml"))
    assert {name: list(topic.examples) for name, topic in written.items()} == found
    first, distinct = next(iter(found)), sorted(set(texts))
    count = sum(any(r["topic"] == first for r in results) for results in topical_pipe(distinct, topics=written))
    assert f"# {count} of {len(distinct)} reviews\n{first}:" in Path("t.yaml").read_text()
    assert len(found.keys() & set(THINGS)) >= 3


def test_a_stored_codebook_is_exported_and_gains_only_what_is_accepted(command, topical):
    source = write_jsonl(Path("a.jsonl"), [{"text": row["text"]} for row in opinion_reviews()])
    command("analyse", source, "--store", "a.db", "--topic", "pasta", "--topic", "service", "--model", topical)
    command("topics", "a.db", "--additions", "-o", "more.xlsx")
    more = list(read_topics(Path("more.xlsx")))
    assert more[:2] == ["pasta", "service"] and {"screen", "staff"} <= set(more) and "Proposed: " in command.said
    assert list(topics_of_text(command("topics", "a.db"), "output")) == ["pasta", "service"]


def test_finding_topics_needs_enough_opinions_and_a_topic_head(topical, trained):
    with pytest.raises(ValueError, match="1 opinions in 1 different texts are too few"):
        find_topics(["Slow.", "Slow.", None], model=topical)
    with pytest.raises(ValueError, match="no head for topics"):
        find_topics(TEXTS, model=trained)
    with pytest.raises(TypeError, match="not in a str"):
        find_topics("reviews.csv", model=topical)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("\ufeffprice: fees, value\r\nno:\r\n5: [yes]\r\n", {"price": ("fees", "value"), "no": (), "5": ("yes",)}),
        ("- price\n- staff\n", {"price": (), "staff": ()}),
        ('{"price": ["fees"], "staff": null}', {"price": ("fees",), "staff": ()}),
    ],
)
def test_a_topics_file_as_people_write_it(tmp_path, content, expected):
    (tmp_path / "t.yaml").write_bytes(content.encode())
    assert {name: topic.examples for name, topic in read_topics(tmp_path / "t.yaml").items()} == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "must map each topic"),
        ("price: [fees]\nstaff\n", "not valid YAML"),
        ("price: [fees\n", "not valid YAML"),
        ("price: [a]\nprice: [b]\n", "'price' twice"),
        ("price:\n  examples: [[a]]\n", "line 2 holds no plain text"),
        ("".join(f"- t{n}\n" for n in range(201)), "limit of 200"),
        ("#" * 1_000_001, "limit of 1,000,000 bytes"),
        (f"a: &a [{'fees, ' * 5000}]\n" + "".join(f"t{n}: *a\n" for n in range(5000)), "repeat more than the limit"),
    ],
    ids=range(8),
)
def test_a_bad_topics_file_is_named_before_any_model_loads(command, content, message):
    Path("t.yaml").write_text(content)
    with pytest.raises(SystemExit, match=f"^Error: .*t.yaml.*{message}"):
        command("predict", "Tea", "--topics", "t.yaml", "--model", "./nowhere")


def test_evaluate_scores_triplets_and_topics(command, topical):
    gold = write_jsonl(Path("gold.jsonl"), opinion_reviews()[:40])
    scores = json.loads(command("evaluate", gold, "--json", "--model", topical))
    assert scores["triplet_f1"] > 0.9 and scores["topic_f1"] > 0.8 and "span_f1" not in scores
    assert "triplet_f1" not in json.loads(command("evaluate", gold, "--json"))
