import json

import pytest
from openpyxl import Workbook

from aspect_sentiment.processing.topic_requests import Topic
from aspect_sentiment.topics.documents import topics_yaml
from aspect_sentiment.topics.files import read_topics, topics_of_text

FULL = {
    "Manner": Topic("how they treat people", ("rude", "kind"), "Staff"),
    "Speed": Topic(parent="Staff"),
    "Price": Topic("what it costs"),
}
DESCRIBED = {name: topic._replace(parent_description=topic.parent and "the people") for name, topic in FULL.items()}
NAMES = {"Manner": Topic(parent="Staff"), "Speed": Topic(parent="Staff"), "Price": Topic()}
MANNER = {"name": "Manner", "definition": "how they treat people", "keywords": ["rude", "kind"]}
NESTED = [{"id": 1, "name": "Staff", "codes": [MANNER, "Speed"]}, {"name": "Price", "description": "what it costs"}]


@pytest.fixture
def read(tmp_path):
    def reading(suffix, content):
        (tmp_path / f"book.{suffix}").write_text(content, encoding="utf-8")
        return read_topics(tmp_path / f"book.{suffix}")

    return reading


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        ("csv", "parent,topic,description,other names\nStaff,Manner,how they treat people,rude; kind\n"
                "Staff,Speed,,\n,Price,what it costs,\n"),
        ("csv", "Our codes\n\nID;THEME;Code name;Definition;Example quotes;Exclusions\n"
                "1;Staff;Manner;how they treat people;rude, kind;x\n2;;Speed;;;\n\n3;Price;;what it costs;;\n"),
        ("csv", "Category,Sub-category,Meaning,Example 1,Example 2\nStaff,,,,\n"
                ",Manner,how they treat people,rude,kind\n,Speed,,,\nPrice,,what it costs,,\n"),
        ("tsv", "Net\tCode\tLabel\tDescription\tExample\nStaff\t101\tManner\thow they treat people\trude\n"
                "\t\t\t\tkind\n\t102\tSpeed\t\t\n-\t201\tPrice\twhat it costs\t\n"),
        ("txt", "Level 1\tLevel 2\tWhen to use\tKeywords\nStaff\tManner\thow they treat people\trude|kind\n"
                "\tSpeed\t\t\nPrice\t\twhat it costs\t\n"),
        ("yaml", "Staff:\n  Manner:\n    description: how they treat people\n    examples: [rude, kind]\n  Speed:\n"
                 "Price:\n  definition: what it costs\n"),
        ("json", json.dumps({"version": 2, "themes": NESTED}, indent="\t")),
        ("json", json.dumps([MANNER | {"theme": "Staff"}, {"name": "Speed", "theme": "Staff"}, NESTED[1]])),
    ],
)  # fmt: skip
def test_two_levels_with_descriptions_and_examples(read, suffix, content):
    assert read(suffix, content) == FULL


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        ("csv", "Category,Code,Meaning,Examples\nStaff,,the people,\n,Manner,how they treat people,rude; kind\n"
                ",Speed,,\nPrice,,what it costs,\n"),
        ("csv", "Main theme,Theme definition,Sub-theme,Definition,Examples\n"
                "Staff,the people,Manner,how they treat people,rude; kind\n,,Speed,,\nPrice,what it costs,,,\n"),
        ("csv", "Level 1,Level 1 description,Level 2,Level 2 description,Examples\n"
                "Staff,the people,Manner,how they treat people,rude; kind\n,,Speed,,\nPrice,what it costs,,,\n"),
        ("json", json.dumps([NESTED[0] | {"definition": "the people"}, NESTED[1]])),
        ("json", json.dumps({"Staff": {"codes": [MANNER, "Speed"], "description": "the people"},
                             "Price": {"description": "what it costs"}})),
        ("yaml", topics_yaml(DESCRIBED)),
    ],
)  # fmt: skip
def test_a_parent_keeps_its_description(read, suffix, content):
    assert read(suffix, content) == DESCRIBED


def test_a_workbook_with_a_title_merged_parents_and_another_sheet(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Frame")
    for row in (
        ["Codebook, spring"],
        [],
        ["Theme", "Theme description", "Code", "Code description", "Examples"],
        ["Staff", "the people", "Manner", "how they treat\npeople", "“rude”\n“kind”"],
        [None, None, "Speed"],
        ["Price", None, None, "what it costs"],
    ):
        sheet.append(row)
    sheet.merge_cells("A4:A5")
    book.save(tmp_path / "book.xlsx")
    assert read_topics(tmp_path / "book.xlsx") == DESCRIBED


@pytest.mark.parametrize(
    "content",
    [
        "Staff\n\tManner\n\tSpeed\n\nPrice\n",
        "- Staff\n  - Manner\n  - Speed\n- Price  # the commonest\n",
        "Staff\n* Manner\n* Speed\nPrice",
        "1. Staff\n1.1 Manner\n1.2 Speed\n2. Price",
        "topics:\n- Staff:\n  - Manner\n  - Speed\n- Price\n",
    ],
)
def test_an_indented_name_is_under_the_one_above(read, content):
    assert read("yaml", content) == read("txt", content) == NAMES


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        ("txt", "Price\r\nRoom #2 noise\r\n"),
        ("yaml", "```yaml\nPrice:\xa0[]\n'Room\xa0#2 noise':\n```\n"),
        ("yaml", "- Price\n- Room #2 noise\n"),
        ("yaml", "topics: [Price, 'Room #2 noise']"),
        ("yaml", "1: Price\n2: 'Room #2 noise'"),
        ("csv", "Price\nRoom #2 noise\n"),
        ("csv", "Code,Description\n1,Price\n2,Room #2 noise\n"),
        ("csv", "Code,Label\nPRC,Price\nRM,Room #2 noise\n"),
    ],
)
def test_names_alone(read, suffix, content):
    assert read(suffix, content) == {"Price": Topic(), "Room #2 noise": Topic()}


def test_one_file_may_repeat_some_parents_and_leave_others_blank(read):
    topics = read("csv", "theme,code\nStaff,a\nStaff,b\n,c\nFood,d\n,e\n")
    assert [topic.parent for topic in topics.values()] == ["Staff", "Staff", None, "Food", "Food"]


def test_a_name_under_several_parents_says_which(read):
    topics = read("csv", "theme,code\nStaff,Other\n,Manner\nFood,Other\n")
    assert list(topics) == ["Staff / Other", "Manner", "Food / Other"]


@pytest.mark.parametrize(
    ("suffix", "content", "message"),
    [
        ("csv", "date,text\n1,Lovely\n", "no column is called topic"),
        ("csv", "theme,category,code\na,b,c\n", "two levels"),
        ("csv", "code\na\nb\nA\n", "'A' twice: in row 2 and in row 4"),
        ("csv", "code,definition\na,one\n,two\n", "row 3 has nothing under 'code'"),
        ("txt", "a\n b\n  c\n", "line 3: a codebook has two levels"),
        ("yaml", "a:\n  b:\n    c: [d]\n", "line 3: a codebook has two levels"),
        ("yaml", "topics:\n- Room #2 noise\n", "line 2: YAML takes all from the #"),
        ("yaml", "topics:\n- Staff\n  - Manner\n", "line 2 has a list below it"),
        ("yaml", "a:\n  description: b\n  colour: red\n", "line 1: .* has 'colour'"),
    ],
)
def test_what_is_unclear_is_named(read, suffix, content, message):
    with pytest.raises(ValueError, match=f"book.{suffix}: .*{message}"):
        read(suffix, content)


def test_written_yaml_is_read_back():
    assert topics_of_text(topics_yaml(FULL), "text") == FULL
    assert topics_of_text(topics_yaml({"topics": Topic(examples=("a",))}), "text") == {"topics": Topic(examples=("a",))}
