import csv
import json

import pytest

from aspect_sentiment import load_aspect_dataset
from aspect_sentiment.corpora import coded
from aspect_sentiment.corpora.catalog import CORPORA, HELD_OUT_SOURCES
from aspect_sentiment.corpora.download import DATA_DIR_VARIABLE
from aspect_sentiment.corpora.marked_lines import read_marked_lines
from aspect_sentiment.corpora.records import pair_of

LONG, SHORT, EMPTY = "We went on Friday. The tea was cold.", "More chairs", "See above"


@pytest.fixture
def texts(tmp_path, monkeypatch):
    """A made-up source with one codebook."""
    (tmp_path / "cafe").mkdir()
    (tmp_path / "cafe/own.codebook.csv").write_text("parent,topic,description,other names\nMenu,drinks,tea,a; b\n")
    (tmp_path / "cafe/own.codes.csv").write_text(
        "text,statement,field,topic,label,aspect,opinion\n"
        f"{coded.text_hash(LONG)},19:36,,drinks,negative,4:7,12:16\n"
        f"{coded.text_hash(SHORT)},,cons,overall,request,,\n"
        f"{coded.text_hash(EMPTY)},,,,,,\n"
    )
    monkeypatch.setattr(coded, "CODED", tmp_path)
    (tmp_path / "cafe.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in (EMPTY, SHORT, LONG)))
    return tmp_path / "cafe.jsonl"


def test_codes_find_their_statements_by_hash_and_offsets(texts):
    marked, asked, empty = coded.read_coded(texts)
    assert (marked["text"], marked["opinion_coverage"], marked["exhaustive"]) == ("The tea was cold.", "all", True)
    assert [marked["text"][slice(*span)] for span in pair_of(marked["opinions"][0])] == ["tea", "cold"]
    assert (asked["question"], asked["opinion_coverage"], asked["exhaustive"]) == ("cons", "none", False)
    assert [(each["label"], each["request"]) for each in asked["opinions"]] == [("negative", True)]
    assert (empty["opinions"], empty["topics"]) == ([], ["drinks", "overall"])


def test_a_changed_text_is_named(texts):
    texts.write_text(texts.read_text().replace("Friday", "Monday"))
    with pytest.raises(ValueError, match=f"cafe.jsonl.*{coded.text_hash(LONG)}"):
        coded.read_coded(texts)


def test_without_the_texts_it_says_where_to_put_them(monkeypatch):
    monkeypatch.delenv(DATA_DIR_VARIABLE, raising=False)
    with pytest.raises(FileNotFoundError, match=r"texts/uber\.jsonl cannot be downloaded.*data_dir"):
        load_aspect_dataset("coded-uber")


def test_the_shipped_codes_are_broad_and_use_only_their_own_codebooks():
    statements, names, files = 0, set(), sorted(coded.CODED.glob("*/*.codes.csv"))
    for path in files:
        codebook = coded.read_codebook(f"{path.parent.name}/{path.name.partition('.')[0]}")
        rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
        assert {row["topic"] for row in rows} <= {*codebook, "overall", ""}
        assert all(entry.description and all(entry.other_names) for entry in codebook.values())
        statements += len({(row["text"], row["statement"]) for row in rows})
        names |= {name.lower() for name in codebook}
    assert statements >= 30_000 and len(files) >= 80 and len(names) >= 1500
    assert {path.parent.name for path in files} == coded.text_sources().keys()


def test_held_out_sources_cannot_be_trained_on():
    names = [f"{kind}-{name.replace('_', '-')}" for kind in ("coded", "texts") for name in HELD_OUT_SOURCES]
    assert all("train" not in CORPORA[name].files for name in names)


def test_written_statements_name_their_topics_by_number(texts):
    (folder := texts.with_name("written")).mkdir()
    (folder / "bar.codebook.csv").write_text("parent,topic,description,other names\nMenu,drinks,tea,a; b\n")
    (folder / "bar.statements.csv").write_text("field,codes,text\ncons,1? 0+,Fine. More tea\n,,Hello\n")
    asked, plain = coded.read_written(folder / "bar.statements.csv")
    codes = [(each["topic"], each["label"], each["request"]) for each in asked["opinions"]]
    assert codes == [("drinks", "negative", True), ("overall", "positive", False)]
    assert (asked["question"], asked["codebook"], plain["opinions"]) == ("cons", "written/bar", [])


def test_the_written_statements_load_without_any_other_file():
    train = load_aspect_dataset("feedback-coded", validation_size=0)["train"]
    assert len(train) > 20_000 and len(set(train["codebook"])) > 150


def test_a_written_line_may_have_a_question_and_a_request(tmp_path):
    (tmp_path / "lines.txt").write_text("What would you change? >> {0 More chairs|?|seating}\n{0 Loud|-|noise}\n")
    asked, plain = read_marked_lines(tmp_path / "lines.txt")
    assert (asked["text"], asked["question"], "question" in plain) == ("More chairs", "What would you change?", False)
    opinions = asked["opinions"] + plain["opinions"]
    assert [(each["label"], each["request"]) for each in opinions] == [("negative", True), ("negative", False)]
