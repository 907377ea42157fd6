"""The figures, against counts and statistics that are made here from the rows."""

import random
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from scipy.stats import binomtest, fisher_exact

from aspect_sentiment.report import listings, statistics
from aspect_sentiment.report.contents import Estimate, Measurement, ReportOptions, Topic
from aspect_sentiment.report.headlines import headlines, movement, overview
from aspect_sentiment.report.periods import parse_period
from aspect_sentiment.report.writing import figures_of, summary_html
from support.reports import CODEBOOK, Said, contents_of, has, row


def figures(contents, **options):
    return figures_of(contents, ReportOptions(**options))


def records(listing):
    return {cells[0]: dict(zip(listing.columns, cells, strict=True)) for cells in listing.rows}


def test_a_review_counts_once_for_a_topic_and_once_for_its_parent(year, visits):
    topics = records(listings.topics(figures(year)))
    assert list(topics)[:3] == ["visit", "waiting", "noise"] and topics["noise"]["Parent"] == "visit"
    for name, cells in topics.items():
        expected = [sum(has(own, name, kind) for own in visits) for kind in ("negative", "positive", "request")]
        assert [cells["Complaints"], cells["Praise"], cells["Requests"]] == expected
    assert topics["visit"]["Complaints"] < topics["waiting"]["Complaints"] + topics["noise"]["Complaints"]


def test_codes_need_no_span_and_a_finding_may_have_two_topics_or_none():
    rows = [
        row("Dear and slow", Said(None, "Dear and slow", ("price", "speed"))),
        row("Five emails so far", Said(None, None, ("speed",))),
        row("Awful", Said(None, "Awful")),
        row("Add a map", Said("map", "Add", ("speed",), "positive", request=True)),
        row(" "),
    ]
    topics = records(listings.topics(figures(contents_of(rows))))
    assert {name: cells["Complaints %"] for name, cells in topics.items()} == {
        "speed": 0.5,
        "price": 0.25,
        "Fits no topic": 0.25,
    }
    assert (topics["speed"]["Praise"], topics["speed"]["Requests"]) == (0, 1)


def test_without_a_codebook_aspects_are_listed():
    texts = {
        "Dish": "Dish",
        "dishes": "dishes",
        "the dish": "dish",
        "A waiter": "waiter",
        "See http://a.example/menu": "menu",
    }
    contents = contents_of([row(text, Said(aspect, None)) for text, aspect in texts.items()])
    made = figures(contents, groups={"waiter": "staff", "dog": "pets"})
    counts = {name: cells["Complaints"] for name, cells in records(listings.topics(made)).items()}
    assert counts == {"dish": 3, "staff": 1, "A rare aspect, or none": 1}
    assert made.material.notes == ["No aspect belongs to this group: pets."]


def test_other_labels_are_not_called_complaints(year):
    made = figures(replace(year, labels=["anger", "calm", "joy"]))
    assert "complain" not in " ".join([overview(made), *(each.text for each in headlines(made))]).lower()
    assert headlines(made)[0].lead == "Most “anger”" and not made.costs


def test_costs_are_a_regression_with_robust_intervals(year, visits):
    terms = [("waiting", "negative"), ("price", "negative"), ("noise", "negative"), ("staff", "positive")]
    features = np.array([[1, *(has(own, *term) for term in terms)] for own in visits], dtype=float)
    ratings, bread = np.array([own["rating"] for own in visits]), np.linalg.inv(features.T @ features)
    effects = np.linalg.lstsq(features, ratings)[0]
    scaled = features * (ratings - features @ effects)[:, None]
    margins = 1.96 * np.sqrt(np.diag(bread @ scaled.T @ scaled @ bread) * len(visits) / (len(visits) - 5))
    costs = figures(year).costs
    assert [(CODEBOOK[cost.topic].name, cost.is_clear) for cost in costs] == [
        ("waiting", True),
        ("price", True),
        ("noise", False),
    ]
    for term, cost in enumerate(costs, 1):
        assert cost.lost == pytest.approx(-effects[term] + np.array([0, -1, 1]) * margins[term])
        assert cost.from_average == pytest.approx(-effects[term] * features[:, term].mean())
    assert not figures(contents_of(visits[:40])).costs


def test_twin_features_get_no_effect():
    features = np.array([[1, n % 2, n % 2, n % 3 == 0] for n in range(30)], dtype=float)
    effects = statistics.regress(features, np.arange(30.0))
    assert [effect is None for effect in effects] == [False, True, True, False]


def test_a_difference_has_to_pass_fishers_test():
    for hits, side in ((12, "greater"), (0, "less")):
        expected = 2 * fisher_exact([[hits, 30 - hits], [30 - hits, 140 + hits]], side).pvalue
        assert statistics.beyond_chance(np.array([hits]), 30, 30, 200, 1) == pytest.approx([expected])
    assert np.isinf(statistics.beyond_chance(np.array([12]), 30, 30, 200, 1000)).all()


def test_what_was_planted_is_found_and_nothing_else(year, visits):
    made = figures(year)
    before, after = (np.mean([has(r, "waiting") for r in visits if (r["date"].month > 6) == late]) for late in (0, 1))
    moves = [movement(made.material, each, is_shift=True) for each in made.shifts.found]
    assert {move.split()[2] for move in moves} <= {"waiting", "visit", "price"}
    assert made.largest_shift.series.topic == 1
    assert (made.largest_shift.rest_share, made.largest_shift.share) == pytest.approx((before, after), abs=0.02)
    assert [side.name for side in made.sides] == ["Nov 2025", "Dec 2025"]
    assert listings.changes(made).rows[0][:3] == ["“broken till” (price)", "new", 0]
    shop = made.material.categories[0]
    higher = {(each.part, each.series.topic) for each in made.contrasts(shop).found if each.share > each.rest_share}
    assert higher == {("East", 0), ("East", 2), ("South", 4)}


def test_chance_alone_is_seldom_called_a_difference(visits):
    alarms = np.zeros(3)
    for seed in range(30):
        rng = random.Random(seed)
        others = rng.sample(visits, 300)
        rows = [
            own | {"date": other["date"], "shop": other["shop"]}
            for own, other in zip(visits[-300:], others, strict=True)
        ]
        made = figures(contents_of(rows))
        alarms += [
            bool(each.found) for each in (made.shifts, made.changes, made.contrasts(made.material.categories[0]))
        ]
    assert binomtest(int(alarms.max()), 30, 0.05, "greater").pvalue > 0.05


def test_exports_are_compared_from_the_earlier_to_the_later(visits):
    def sides(rows):
        return [side.name for side in figures(contents_of(rows)).sides]

    halves = [own | {"export": "late" if own["date"].month > 6 else "early"} for own in visits]
    edited = [own | {"date": None} for own in [halves[0] | {"export": "late"}, *halves[1:]]]
    assert sides(halves[::-1]) == sides(edited) == ["early", "late"]
    assert sides([own | {"export": own["shop"]} for own in visits]) == ["Nov 2025", "Dec 2025"]


def test_the_last_two_exports_are_compared_unless_two_sides_are_named(visits):
    contents = contents_of([own | {"export": f"part{(own['date'].month + 2) // 3}.csv"} for own in visits])
    assert [side.name for side in figures(contents).sides] == ["part3.csv", "part4.csv"]
    rows = records(listings.changes(figures(contents, compare=["2025-01..2025-Q2", "part3.csv"])))
    counts = [
        sum(has(own, "waiting") for own in visits if own["date"].month in months) for months in (range(7), (7, 8, 9))
    ]
    assert [rows["complaints about waiting"][key] for key in ("Change", "Earlier", "Later")] == ["rose", *counts]
    faults = {
        "takes two": ["2025"],
        "neither": ["2025-13", "2025"],
        "share": ["2025", "2025-Q1"],
        "has 0": ["2020", "2025"],
    }
    for message, compare in faults.items():
        with pytest.raises(ValueError, match=message):
            figures(contents, compare=compare)


@pytest.mark.parametrize(
    ("text", "key"),
    [("2024", "2024-01-01..2024-12-31"), ("2024 q1", "2024-01-01..2024-03-31"), ("2024-2", "2024-02-01..2024-02-29")],
)
def test_periods_as_people_name_them(text, key):
    assert parse_period(text).key == key == parse_period(key).key


def test_an_nps_is_promoters_less_detractors():
    scores = [10] * 8 + [9] * 2 + [8, 7] * 3 + [6, 0, 3, 6, None]
    made = figures(contents_of([row("Fine", rating=score) for score in scores], scale=(0, 10)))
    assert overview(made).endswith("NPS +30")
    groups = records(listings.groups(made, made.material.categories[-1]))
    assert {name: cells["Reviews"] for name, cells in groups.items()} == {"Passives": 6, "Promoters": 10}


def test_questions_are_counted_among_those_who_answered():
    rows = [{"pros": "Nice bed", "cons": "", "said": [Said("bed", "Nice", ("room",), "positive", question="pros")]}] * 3
    rows += [{"pros": "-", "cons": "Hard bed", "said": [Said("bed", "Hard", ("room",), question="cons")]}]
    made = figures(contents_of(rows, questions=("pros", "cons")))
    table = records(listings.topics_by_question(made))
    assert (table["pros"]["Praise %"], table["cons"]["Answers"], table["cons"]["Complaints %"]) == (0.75, 1, 1)
    (quote,) = made.quotes(0, 0, 3)
    assert made.material.texts[quote.review][quote.start : quote.end] == "Hard bed"


def test_the_summary_answers_in_plain_sentences(year, visits):
    share = np.mean([has(own, "waiting") for own in visits])
    said = {each.lead: each.text for each in headlines(figures(year))}
    assert said["Fix first"].startswith(f"Waiting. {share:.0%} of reviews complain of it, most often “endless queue”.")
    assert said["People like"].startswith("Staff.") and "“please add soup”" in said["People ask about"]
    assert "“broken till” (price) went from none to" in said["What changed"]
    assert said["How sure"].startswith("Not checked.")
    html = summary_html(year, ReportOptions(title="<b>May"))
    assert said["Fix first"] in html and "&lt;b&gt;May" in html and "<script" not in html


def test_accuracy_is_shown_where_there_are_checks():
    measured = Measurement(80, f1=Estimate(0.7, 0.6, 0.8), complaint_share=Estimate(0.3, 0.25, 0.35))
    codebook = [Topic("price", measured=measured), Topic("staff")]
    made = figures(
        contents_of([row("Dear", Said(None, "Dear", ("price",)), date=date(2025, 1, 1))], codebook, measured=measured)
    )
    table = records(listings.accuracy(made))
    assert (table["price"]["F1"], table["price"]["Corrected complaints to"]) == (0.7, 0.35)
    assert table["staff"]["Checked"] == "not checked"
    assert "F1 70% (60% to 80%), in 80 reviews checked" in headlines(made)[-1].text
