"""Editing the codebook in the browser."""

import pytest
from playwright.sync_api import expect

from aspect_sentiment.analysis.analyser import Analyser
from aspect_sentiment.analysis.codebook import Codebook
from aspect_sentiment.processing.topic_requests import parse_topics
from aspect_sentiment.topics.proposal import Proposal
from support.workbench import TOPICS, choose_file, downloaded, press, said, undo


def has_tree(page, names):
    expect(page.locator(".tree .name")).to_have_text([*names, "Fits no topic"])


def choose(page, topic):
    page.locator(".tree .name").get_by_text(topic, exact=True).click()
    expect(page.locator("#topic h2")).to_have_text(topic)


def edit(page, button, **fields):
    press(page, button)
    for label, value in fields.items():
        field = page.get_by_role("dialog").get_by_label(label, exact=True)
        field.select_option(label=value) if label in ("Into", "Place") else field.fill(value)
    page.locator("dialog .primary").click()


EDITS = [
    ("Add a topic", {"Name": "wine list", "Under": "Menu"}, "Added “wine list”", [*TOPICS, "Menu", "wine list"]),
    ("Add a list", {"Topics": "wine list: drinks\nparking"}, "Added 2 topics", [*TOPICS, "wine list", "parking"]),
    ("Rename", {"Name": "<b>Us</b>"}, "Renamed “staff”", ["pasta", "service", "<b>Us</b>", "screen"]),
    ("Describe", {"Description": "battery life", "Examples": "slow staff"}, "Described “staff”", TOPICS),
    ("Move", {"Place": "Before pasta"}, "Moved “staff”", ["staff", "pasta", "service", "screen"]),
    ("Move", {"Under": "People"}, "Moved “staff”", ["pasta", "service", "screen", "People", "staff"]),
    ("Merge", {"Into": "service"}, "Merged “staff”", ["pasta", "service", "screen"]),
    (
        "Split",
        {"Parts": "cooks\nwaiters"},
        "Split “staff”",
        ["pasta", "service", "staff", "cooks", "waiters", "screen"],
    ),
    ("Delete", None, "Deleted “staff”", ["pasta", "service", "screen"]),
]


def test_each_edit_is_saved_undone_and_redone(bench, page):
    before = bench.codes()
    bench.open(page, "codebook")
    for button, fields, words, tree in EDITS:
        choose(page, "staff")
        edit(page, button, **fields) if fields else press(page, button)
        said(page, words)
        has_tree(page, tree)
        after = bench.codes()
        undo(page, words)
        has_tree(page, TOPICS)
        assert bench.codes() == before
        press(page, "Redo")
        said(page, f"Redone: {words}")
        has_tree(page, tree)
        assert bench.codes() == after
        undo(page, words)
        has_tree(page, TOPICS)


def test_a_rename_by_keyboard_moves_no_review_and_is_undone_after_a_restart(bench, page, monkeypatch):
    monkeypatch.setattr(Analyser, "pipe", property(lambda _: pytest.fail("a rename needs no model")))
    before = bench.codes()
    bench.open(page, "codebook")
    page.get_by_role("treeitem").first.focus()
    for topic in ("service", "staff"):
        page.keyboard.press("ArrowDown")
        expect(page.locator("#topic h2")).to_have_text(topic)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Name", exact=True)).to_be_focused()
    page.keyboard.type("Front of house\n")
    has_tree(page, ["pasta", "service", "Front of house", "screen"])
    expect(page.get_by_role("button", name="Rename")).to_be_focused()
    assert bench.codes() == {(r, "Front of house" if t == "staff" else t, label) for r, t, label in before}

    bench.restart()
    bench.open(page, "codebook")
    page.keyboard.press("Control+z")
    has_tree(page, TOPICS)


def test_a_refused_edit_keeps_what_was_typed_and_a_second_tab_overwrites_nothing_unseen(bench, page):
    other = page.context.browser.new_page()
    for tab in (page, other):
        bench.open(tab, "codebook")
    edit(page, "Rename", Name="Service")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("ervice")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Service")

    edit(other, "Rename", Name="Noodles")
    has_tree(page, ["Noodles", *TOPICS[1:]])
    page.get_by_label("Name", exact=True).fill("Food")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("perhaps in another tab")
    has_tree(page, ["Noodles", *TOPICS[1:]])
    page.keyboard.press("Enter")
    has_tree(other, ["Food", *TOPICS[1:]])
    other.close()


def test_a_codebook_is_exported_imported_and_refused_with_no_harm(bench, page, tmp_path):
    bench.open(page, "codebook")
    exported = downloaded(page, "Export", tmp_path / "visits-codebook.xlsx")
    (tmp_path / "ours.csv").write_text("Theme,Code,Definition\nMenu,pasta,\n,wine list,drinks\n")
    choose_file(page, "Import", tmp_path / "ours.csv")
    has_tree(page, ["Menu", "pasta", "wine list"])
    (tmp_path / "broken.xlsx").write_text("no workbook")
    choose_file(page, "Import", tmp_path / "broken.xlsx")
    expect(page.get_by_role("alert")).to_contain_text("broken.xlsx")
    has_tree(page, ["Menu", "pasta", "wine list"])
    choose_file(page, "Import", exported)
    has_tree(page, TOPICS)
    undo(page, "Imported visits-codebook.xlsx")
    has_tree(page, ["Menu", "pasta", "wine list"])


def test_proposals_change_nothing_until_they_are_taken(bench, page, monkeypatch):
    proposal = Proposal(parse_topics(["wine list", "battery life"]), {"wine list": 30, "battery life": 20}, 100)
    for method in ("propose", "propose_additions", "propose_split"):  # the tiny model's own would be a matter of luck
        monkeypatch.setattr(Codebook, method, lambda *_: proposal)
    bench.open(page, "codebook")
    page.get_by_role("button", name="Propose afresh").dblclick()
    expect(page.get_by_role("button", name="Replace the codebook by 2 topics")).to_be_visible()
    bench.restart()
    bench.open(page, "codebook")
    press(page, "Discard")
    expect(page.locator("#proposal")).to_have_count(0)
    has_tree(page, TOPICS)

    choose(page, "Fits no topic")
    expect(page.locator("#topic blockquote").first).to_be_visible()
    press(page, "Propose additions")
    page.locator("#proposal").get_by_label("battery life").uncheck()
    press(page, "Add 1 topic")
    has_tree(page, [*TOPICS, "wine list"])
    undo(page, "Took 1 proposed topic")

    choose(page, "screen")
    press(page, "Split")
    press(page, "Propose parts from its reviews")
    press(page, "Split into 2 topics")
    has_tree(page, [*TOPICS, "wine list", "battery life"])
    undo(page, "Took 2 proposed topics")
    has_tree(page, TOPICS)
