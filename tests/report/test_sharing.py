"""What a report must not give away, in any format."""

import zipfile
from dataclasses import replace

import pytest

from aspect_sentiment.report.contents import ReportOptions, Topic
from aspect_sentiment.report.writing import figures_of, summary_html, write_report
from support.reports import Said, contents_of, row

SECRETS = ("kim@example.org", "555-0171", "4111 1111")
TEXT = "I am kim@example.org, 415-555-0171, card 4111 1111 1111 1111. The bill was steep: $1,299.50 on BA2490."


def everything_in(path):
    if path.suffix == ".html":
        return path.read_text(encoding="utf-8")
    with zipfile.ZipFile(path) as archive:
        return " ".join(archive.read(name).decode(errors="replace") for name in archive.namelist())


def categories(columns, count=60, **options):
    rows = [row("Fine", **{name: cell(number) for name, cell in columns.items()}) for number in range(count)]
    return {each.name: each for each in figures_of(contents_of(rows), ReportOptions(**options)).material.categories}


@pytest.mark.parametrize("suffix", [".html", ".xlsx", ".pptx"])
def test_contacts_are_masked_unless_they_are_asked_for(tmp_path, suffix):
    said = Said("bill", "steep", ("price",)), Said("415-555-0171", "card 4111", ("kim@example.org",))
    contents = contents_of([row(TEXT, *said, sender="kim@example.org")] * 6)
    path = tmp_path / f"report{suffix}"
    write_report(contents, path, ReportOptions(by=["sender"]))
    written = everything_in(path)
    assert not any(secret in written for secret in SECRETS)
    assert "[email]" in written and "$1,299.50 on BA2490" in written
    write_report(contents, path, ReportOptions(keep_contacts=True))
    assert all(secret in everything_in(path) for secret in SECRETS)


def test_marks_follow_their_words_and_no_aspect_is_a_contact():
    contents = contents_of([row(TEXT, Said("bill", "steep"), Said("555-0171", None))] * 2)
    material = figures_of(contents, ReportOptions()).material
    assert [topic.name for topic in material.topics[:-1]] == ["bill", "[phone]"]
    assert material.reasons.names == ["steep bill"]
    described = replace(contents, codebook=[Topic("price", description=TEXT)], notes=[TEXT])
    assert not any(secret in summary_html(described, ReportOptions(title=TEXT)) for secret in SECRETS)


def test_only_plain_categories_are_groups():
    columns = {
        "shop": lambda n: ["North", "north ", "South"][n % 3],
        "airline_name": lambda n: "AB"[n % 2],
        "visits": lambda n: ["10", "2.0", "2"][n % 3],
        "mostly blank": lambda n: f"p{n}@example.org" if n < 9 else "",
        "regulars": lambda n: f"p{n % 6}@example.org",
        "reach me": lambda n: 4155550100 + n % 6,
        "Customer Name": lambda n: "AB"[n % 2],
        "userId": lambda n: n % 4,
        "signed": lambda n: f"Person {n if n > 10 else n % 2}",
        "flown": lambda n: f"0{n % 3 + 1}-05-2024",
        "constant": lambda n: "x",
    }
    found = categories(columns)
    assert {name: each.values for name, each in found.items()} == {
        "shop": ["North", "South"],
        "airline_name": ["A", "B"],
        "visits": ["2", "10"],
    }
    assert list(categories(columns, by=["customer name"])) == ["Customer Name"]
    with pytest.raises(ValueError, match="no single column 'shops'"):
        categories(columns, by=["shops"])


@pytest.mark.parametrize("by", [[], ["team"]])
@pytest.mark.parametrize(("rare", "pooled"), [(4, []), (8, ["(smaller groups)"])])
def test_no_group_has_fewer_than_five_reviews(by, rare, pooled):
    team = categories({"team": lambda n: f"small {n // 4}" if n < rare else "AB"[n % 2]}, by=by)["team"]
    assert team.values == ["A", "B", *pooled]
    assert set(team.reviews[:rare]) == {2 if pooled else -1}
