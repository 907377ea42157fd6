"""Starting an analysis and adding exports, in the browser."""

import threading

from openpyxl import Workbook
from playwright.sync_api import expect

from aspect_sentiment.workbench.folder import PRIVATE
from support.workbench import VISITS, choose_file, press, said, undo, write_visits


def role(page, column):
    return page.get_by_label(f"{column} is taken for")


def uploads(bench):
    return [path.name for path in (bench.folder / PRIVATE / "uploads").glob("*/*")]


def test_from_a_wrong_file_and_a_windows_file_to_proposed_topics(bench, page, tmp_path):
    page.goto(bench.address)
    expect(page.locator(".analyses")).to_contain_text(f"{VISITS} reviews, 4 topics")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG")
    choose_file(page, "Choose a file", tmp_path / "photo.png")
    expect(page.get_by_role("alert")).to_contain_text("photo.png is not a kind of file that fits")

    choose_file(page, "Choose a file", write_visits(tmp_path / "may.csv", encoding="cp1252"))
    expect(page.get_by_role("alert")).to_contain_text("“Encoding”")
    expect(page.get_by_role("alert")).not_to_contain_text(PRIVATE)
    page.get_by_label("Encoding").select_option("cp1252")
    for column, taken in {"Review": "text_column", "Stars": "rating_column", "Date": "date_column", "Café": ""}.items():
        expect(role(page, column)).to_have_value(taken)
    expect(page.get_by_role("cell", name="2024-02-02")).to_be_visible()
    role(page, "Stars").select_option("")
    role(page, "id").select_option("key_column")
    expect(page.locator("main")).to_contain_text("dates from 'Date'; keys from 'id'")
    page.get_by_label("Name").fill("visits")
    press(page, "Analyse")
    expect(page.get_by_role("alert")).to_contain_text("There is a visits.db already")
    page.get_by_label("Name").fill("May")
    page.get_by_role("button", name="Analyse").dblclick()

    expect(page.get_by_role("heading", name=f"{VISITS} reviews, and no topics yet")).to_be_visible()
    press(page, "Propose topics")
    page.locator("#proposal").get_by_role("checkbox").first.uncheck()
    ticked = page.locator("#proposal :checked").count()
    page.get_by_role("button", name="Start with").click()
    said(page, f"Took {ticked} proposed topic")
    with bench.analysis("May.db") as analysis:
        assert len(analysis.topics) == ticked and analysis.reviews()["rating"].isna().all()
    undo(page, "Took")
    expect(page.get_by_role("heading", name="no topics yet")).to_be_visible()
    assert not uploads(bench)


def test_nothing_of_one_file_carries_over_to_the_next(bench, page, tmp_path):
    book = Workbook()
    book.active.append(["Notes"])
    book.create_sheet("May").append(["id", "Review"])
    book.save(tmp_path / "empty.xlsx")
    page.goto(bench.address)
    choose_file(page, "Choose a file", tmp_path / "empty.xlsx")
    expect(page.get_by_role("alert")).to_contain_text("Name one with “Sheet”")
    page.get_by_label("Sheet").select_option("May")
    expect(page.get_by_role("alert")).to_have_text("empty.xlsx has a header but no reviews.")
    expect(page.get_by_role("button", name="Analyse")).to_be_disabled()
    page.get_by_label("Date format").fill("%d/%m/%Y")
    page.get_by_role("link", name="Choose another file").click()
    choose_file(page, "Choose a file", write_visits(tmp_path / "june.csv"))
    expect(role(page, "Date")).to_have_value("date_column")
    expect(page.get_by_label("Date format")).to_have_value("")
    page.reload()
    expect(page.get_by_role("heading", name="june.csv")).to_be_visible()


def is_added(page):
    expect(page.locator(".banner:not(.work)")).to_contain_text(" known, 0 changed")
    expect(page.locator(".work")).to_have_count(0)
    expect(page.locator("main")).to_contain_text(f"{VISITS + 120} reviews")


def undo_export(page, words):
    page.once("dialog", lambda question: question.accept())
    undo(page, words)


def add_export(bench, page, path):
    bench.open(page, "add")
    choose_file(page, "Choose a file", path)
    expect(page.locator("main")).to_contain_text("120 new reviews, 23 known already")
    press(page, "Add")
    return page.get_by_role("group", name="Work in progress")


def test_adding_can_be_cancelled_taken_up_and_undone(bench, page, tmp_path, batches):
    before = bench.codes()
    work = add_export(bench, page, write_visits(tmp_path / "june.csv", first=120))
    batches.release()
    expect(work).to_contain_text("50 of 120")
    page.reload()
    expect(work).to_contain_text("50 of 120")
    press(page, "Delete")
    expect(page.get_by_role("alert")).to_contain_text("Nothing can be changed during this work: Adding june.csv")
    press(page, "Cancel")
    expect(work).to_contain_text("Stopping")
    batches.release(5)
    page.get_by_role("link", name="Go on with this file").click()
    expect(page.locator("main")).to_contain_text("20 new reviews, 123 known already")
    press(page, "Add")
    is_added(page)
    with page.expect_event("dialog", lambda question: question.dismiss() or "redone" in question.message):
        page.keyboard.press("Control+z")
    undo_export(page, "Added june.csv")
    undo_export(page, "Added a part of june.csv")
    expect(page.locator("main")).to_contain_text(f"{VISITS} reviews")
    assert bench.codes() == before
    add_export(bench, page, tmp_path / "june.csv")
    is_added(page)


def test_adding_goes_on_after_a_restart_and_is_undone_as_one(bench, page, tmp_path, batches):
    work = add_export(bench, page, write_visits(tmp_path / "june.csv", first=120))
    batches.release()
    expect(work).to_contain_text("50 of 120")
    job = bench.workbench.folder.desk("visits.db").job
    stopping = threading.Thread(target=bench.stop)
    stopping.start()
    while not job.is_stopping:
        page.wait_for_timeout(20)
    batches.release()
    stopping.join()
    expect(page.get_by_role("alert").first).to_contain_text("The workbench is not running")
    assert uploads(bench) == ["june.csv"]

    bench.start()
    bench.open(page, "codebook")
    expect(work).to_contain_text("0 of 20")
    batches.release()
    is_added(page)
    assert not uploads(bench)
    undo_export(page, "Added june.csv")
    expect(page.locator("main")).to_contain_text(f"{VISITS} reviews")
