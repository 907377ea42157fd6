import json

import pandas as pd
import pytest
from datasets import ClassLabel, Dataset
from openpyxl import Workbook

from aspect_sentiment import load_aspect_dataset
from aspect_sentiment.corpora.records import text_key
from support.tiny import record, reviews

TEXT = "Great soup, but the bill was steep."
EXPECTED = [record(TEXT, soup="positive", bill="negative")]
ROWS = [{"text": TEXT, "aspect": "soup", "label": "Positive"}, {"text": TEXT, "aspect": "Bill", "label": "NEGATIVE"}]
SAME_DATA = {
    "a.csv": f'text,aspect,label\n"{TEXT}",soup,positive\n"{TEXT}",bill,negative\n',
    "b.CSV": f"\ufeffLabels, May\r\n\r\n Review ;TERM;Polarity;\r\n"
    f"{TEXT};soup; Positive ;\r\n;;;\r\n{TEXT};bill;NEGATIVE;\r\n",
    "offsets.tsv": f"text\tstart\tend\tlabel\n{TEXT}\t20\t24\tnegative\n{TEXT}\t6.0\t10\tpositive\n",
    "setfit.csv": f'text,span,label,ordinal\n"{TEXT}",soup,positive,0\n"{TEXT}",bill,negative,0\n',
    "records.jsonl": json.dumps(EXPECTED[0]) + "\n\n",
    "terms.jsonl": json.dumps({"text": TEXT, "aspects": [{"aspect": r["aspect"], "label": r["label"]} for r in ROWS]}),
    "rows.jsonl": "\n".join(map(json.dumps, ROWS)),
    "blank.csv": f'text,aspects,aspect,label\n"{TEXT}",,soup,positive\n"{TEXT}",,bill,negative\n',
    "mixed.jsonl": json.dumps(record(TEXT, soup="positive")) + "\n" + json.dumps(ROWS[1]),
    "mixed-row-first.jsonl": json.dumps(ROWS[1]) + "\n" + json.dumps(record(TEXT, soup="positive")),
    "both.jsonl": json.dumps(record(TEXT, soup="positive") | ROWS[1]),
    "empty-list.jsonl": "\n".join(json.dumps(row | {"aspects": []}) for row in ROWS),
    "rated.jsonl": json.dumps(EXPECTED[0] | {"label": "3 stars", "from": "Ann"}),
    "train.xml.seg": f"{TEXT.replace('soup', '$T$')}\nsoup\n1\n\n{TEXT.replace('bill', '$T$')}\r\nbill\r\n-1",
    "train.apc.txt": f"{TEXT.replace('soup', '$T$')}\nsoup\nPositive\n{TEXT.replace('bill', '$T$')}\nbill\nNegative\n",
    "2014.xml": f"""<sentences><sentence><text>{TEXT}</text><aspectTerms>
        <aspectTerm term="soup" polarity="positive" from="6" to="10"/>
        <aspectTerm term="bill" polarity="negative" from="20" to="24"/></aspectTerms></sentence></sentences>""",
    "2016.xml": f"""<Reviews><Review><sentences><sentence><text>{TEXT}</text><Opinions>
        <Opinion target="soup" polarity="positive" from="6" to="10"/>
        <Opinion target="soup" polarity="positive" from="6" to="10"/>
        <Opinion target="NULL" polarity="neutral" from="0" to="0"/>
        <Opinion target="bill" polarity="negative" from="20" to="24"/></Opinions>
        </sentence></sentences></Review></Reviews>""",
}


def read(source):
    return list(load_aspect_dataset(source, validation_size=0)["train"])


def read_text(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read(folder / name)


@pytest.mark.parametrize("name", SAME_DATA)
def test_every_format_gives_the_same_records(tmp_path, name):
    assert read_text(tmp_path, name, SAME_DATA[name]) == EXPECTED


def test_workbooks_parquet_and_tables_in_memory(tmp_path):
    book = Workbook()
    for row in (["Labelled in May"], [], list(ROWS[0]), *(list(row.values()) for row in ROWS)):
        book.active.append(row)
    book.create_sheet("Notes", 0).append(["nothing here"])
    book.save(tmp_path / "a.xlsx")
    pd.DataFrame(ROWS).to_parquet(tmp_path / "a.parquet")
    classes = Dataset.from_list(ROWS).cast_column("label", ClassLabel(names=["NEGATIVE", "Positive"]))
    for source in (
        tmp_path / "a.xlsx",
        tmp_path / "a.parquet",
        ROWS,
        pd.DataFrame(ROWS),
        classes,
        Dataset.from_list(EXPECTED),
    ):
        assert read(source) == EXPECTED


def test_a_layout_that_first_appears_late_in_a_file_is_read(tmp_path):
    for rows in ([*reviews(), *ROWS], [*ROWS * 20, *reviews()]):
        records = read_text(tmp_path, "a.jsonl", "\n".join(map(json.dumps, rows)))
        assert sorted(records, key=str) == sorted(reviews() + EXPECTED, key=str)


def test_repeated_terms():
    text = "Steak and tea, then more tea."
    marked = lambda rows: [(a["start"], a["label"]) for a in read(rows)[0]["aspects"]]  # noqa: E731
    assert marked([{"text": text, "span": "tea", "label": "good", "ordinal": 2}]) == [(25, "good")]
    assert marked([{"text": text, "aspect": "tea", "label": label} for label in ("good", "bad")]) == [
        (10, "good"),
        (25, "bad"),
    ]
    (once,) = read([{"text": text, "aspect": "tea", "label": "good"}])
    assert once["aspects"][0]["start"] == 10 and not once["exhaustive"]


def test_conflicts_have_no_label_and_texts_may_have_no_aspect(tmp_path):
    content = "text,aspect,label\nHot soup,soup,Conflict\nNA,,\nCold tea,tea,1\nCold tea,tea,5\n"
    assert [[a["label"] for a in r["aspects"]] for r in read_text(tmp_path, "a.csv", content)] == [[None], [], [None]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.csv",
            'text,aspect,label\n"Hot\nsoup",soup,good\nCold tea,milk,bad\nTea,tea,\n',
            r"(?s)a.csv, line 4: .*'milk' is not in.*line 5: .*no label",
        ),
        (
            "a.csv",
            "text,aspect,start,end,label\nHot soup,soup,0,3,good\n",
            "line 2: offsets 0 to 3 mark 'Hot', not 'soup'",
        ),
        ("a.csv", "text,aspect,label\nHot, thin soup,soup,good\n", "line 2: a cell has no column name"),
        ("a.csv", 'text,aspect,label\n"Hot soup,soup,good\nTea,tea,bad\n', "line 2: a quotation mark"),
        ("a.csv", "text,stars\nHot soup,5\n", "needs the columns text, aspect and label"),
        ("a.csv", "text,term,target,label\nHot soup,soup,soup,good\n", "could both be the aspect"),
        ("a.csv", "text,aspect,label\nThé,thé,bon\n".encode("cp1252"), "not UTF-8"),
        ("a.csv", "", "empty"),
        ("a.jsonl", '{"text": "Tea", "aspects": []}\n{"text": \n', "line 2: expected one JSON object"),
        ("a.jsonl", '{"text": "Tea", "aspects": [{"start": 0, "end": 9, "label": "x"}]}', "line 1: offsets 0 to 9"),
        ("a.raw", "Hot $T$\nsoup\n1\nCold $T$\n-1\nA $T$\ntea\n0\n", r"line 4: expected a text with \$T\$"),
        (
            "a.xml",
            '<s><sentence><text>Tea</text>\n<aspectTerm term="Tea" from="x" to="3"/></sentence></s>',
            "line 2: `start`",
        ),
        ("a.xml", "<sentences>\n<sentence>", "line 2: not well-formed"),
        ("a.docx", "?", "no known format"),
    ],
)
def test_a_bad_row_is_reported_with_its_line_and_cause(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message):
        read_text(tmp_path, name, content)


def test_validation_is_split_off_by_text():
    rows = reviews() + [row | {"text": row["text"].upper() + "!"} for row in reviews()]
    data = load_aspect_dataset(rows, validation_size=0.2)
    train, validation = ({text_key(text) for text in data[split]["text"]} for split in ("train", "validation"))
    assert (len(train), len(validation), train & validation) == (50, 12, set())
    assert len(data["train"]) + len(data["validation"]) == len(rows)


def test_texts_that_differ_in_a_vowel_sign_are_different():
    assert len({text_key(text) for text in ("दाल", "दिल", "दल")}) == 3
    assert text_key("Cafe\u0301, ok ❤️") == text_key("café OK!")


def test_a_users_test_texts_are_dropped_from_the_training_split():
    data = load_aspect_dataset(reviews()[:10], test=reviews()[8:12], validation_size=0)
    assert (len(data["train"]), len(data["test"])) == (8, 4)
