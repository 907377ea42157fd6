import numpy as np
import pytest

from aspect_sentiment.report.contents import ReportOptions
from aspect_sentiment.report.headlines import main_reasons
from aspect_sentiment.report.writing import figures_of
from support.reports import Said, contents_of, row


def figures(phrases, **others):
    """Each phrase is a text, an aspect, an opinion and perhaps more of `Said`."""
    rows = [row(text, Said(aspect, opinion, ("a",), *more)) for text, aspect, opinion, *more in phrases]
    return figures_of(contents_of(rows, **others), ReportOptions())


def reasons(phrases, **others):
    found = figures(phrases, **others).material.reasons
    return [found.names[reason] if reason >= 0 else None for reason in found.reason]


def test_opposites_never_share_a_reason_however_near_their_vectors():
    opinions = ["wide", "very wide", "narrow", "far too narrow", "not wide", "not very wide"]
    names = reasons([(f"The seats are {each}", "seats", each) for each in opinions], vector_of=lambda said: np.ones(3))
    assert names == ["wide seats"] * 2 + ["narrow seats"] * 2 + ["seats not wide"] * 2


def test_vectors_join_subjects_that_are_one_thing():
    axes = {"crew": [1, 0], "staff": [0.9, 0.4], "driver": [0, 1]}
    phrases = [(f"Rude {subject}", subject, "Rude") for subject in ("crew", "crew", "staff", "driver", "driver")]
    assert reasons(phrases, vector_of=lambda said: axes[said.aspect]) == ["rude crew"] * 3 + ["rude driver"] * 2
    assert reasons(phrases) == ["rude crew"] * 2 + [None] + ["rude driver"] * 2


@pytest.mark.parametrize(
    ("phrases", "name"),
    [
        ([("No leg room", None, "No leg room"), ("The legroom is limited", "legroom", "limited")], "lack of leg room"),
        ([("Awful food", "food", "Awful"), ("The food isn't good", "food", "isn't good")], "poor food"),
        (
            [("Seats don't recline", "Seats", "don't recline"), ("seat did not recline", "seat", "did not recline")],
            "seat don't recline",
        ),
        ([("The attendants, I have to say, odd", "attendants", "odd")] * 2, "attendants: odd"),
        ([("So cramped", None, "So cramped"), ("Cramped seats", "seats", "Cramped")], "cramped"),
        ([("We waited nearly an hour", None, "waited nearly an hour")] * 2, "waited nearly an hour"),
        ([("Staff not always kind", "Staff", "not always kind")] * 2, "staff not always kind"),
        ([("good", None, "good")] * 2, None),
        ([("not a good deal", None, "not a good")] * 2, None),
        ([("will never fly with them", None, "will never fly with")] * 2, None),
    ],
)
def test_a_name_is_readable_and_true_of_each_quote(phrases, name):
    assert reasons(phrases) == [name, name]


def test_a_rare_reason_does_not_speak_for_its_topic():
    made = figures([("Hard seat", "seat", "Hard")] * 5 + [("Torn seat", "seat", "Torn")] * 2)
    assert main_reasons(made, 0, 0) == ["“hard seat”"]


def test_what_one_review_says_twice_is_no_reason():
    contents = contents_of([row("Hard seat", *[Said("seat", "Hard", ("a",))] * 2)])
    assert figures_of(contents, ReportOptions()).material.reasons.names == []


def test_a_complaint_that_the_model_took_for_praise_is_no_reason_and_is_quoted_last():
    phrases = [("Narrow seat", "seat", "Narrow")] * 6 + [("Narrow seat!", "seat", "Narrow", "positive")] * 2
    phrases += [("A roomy seat", "seat", "roomy", "positive", False, "text", 0.6)]
    assert reasons(phrases) == ["narrow seat"] * 6 + [None] * 3
    assert [quote.review for quote in figures(phrases).quotes(0, 1, 2)] == [8, 6]
