"""Who is let in, and what is refused, without a browser."""

import stat

import httpx
import pytest

from aspect_sentiment.analysis.coding import NO_TOPIC_HEAD
from aspect_sentiment.workbench import uploads
from aspect_sentiment.workbench.folder import PRIVATE
from aspect_sentiment.workbench.running import Workbench
from aspect_sentiment.workbench.wording import on_screen
from support.workbench import PATIENCE, VISITS, write_visits


@pytest.fixture
def api(bench):
    with httpx.Client(base_url=f"{bench.address}api/", timeout=PATIENCE) as client:
        yield client


def upload(api, name, content):
    return api.post("uploads", params={"name": name, "kind": "reviews"}, content=content)


def test_only_the_printed_address_on_this_computer_is_answered(bench, api):
    root = httpx.URL(bench.address).copy_with(path="/")
    assert root.host == "127.0.0.1" and api.get("analyses").headers["cache-control"] == "no-store"
    for path in ("", "api/analyses", f"{'0' * 32}/api/analyses", "/api/analyses"):
        assert httpx.get(f"{root}{path}").status_code == 403
    assert api.get("analyses", headers={"Host": "rebound.example"}).status_code == 403
    assert api.post("analyses/visits.db/cancel", headers={"Origin": "http://other.example"}).status_code == 403
    once = bench.workbench.single_use_address
    assert httpx.get(once, follow_redirects=True).url == bench.address
    assert httpx.get(once).status_code == 403
    assert stat.S_IMODE((bench.folder / PRIVATE).stat().st_mode) == 0o700


def test_names_stay_inside_the_folder_and_large_files_are_refused(bench, api, monkeypatch):
    sent = upload(api, "../../up.csv", b"text\nThe pasta was great.\n").json()["upload"]
    assert [path.name for path in bench.folder.parent.rglob("*up.csv")] == [".._.._up.csv"]
    assert "“Name”" in api.post(f"uploads/{sent}/add", json={"name": "../outside"}).json()["error"]
    assert "“Model”" in api.post(f"uploads/{sent}/add", json={"name": "new", "model": "other"}).json()["error"]
    assert "no analysis named" in api.post(f"uploads/{sent}/add", json={"into": "../visits.db"}).json()["error"]
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 10)
    for content in (b"a" * 11, iter([b"a" * 6, b"a" * 6])):
        assert "over the limit" in upload(api, "large.csv", content).json()["error"]
    bench.stop()
    assert not list(bench.folder.rglob("*.csv"))


def test_a_damaged_analysis_is_listed_with_its_cause_and_a_second_workbench_is_refused(bench, api):
    (bench.folder / "broken.db").write_bytes(b"not a database" * 100)
    listed = {each["name"]: each for each in api.get("analyses").json()["analyses"]}
    assert (
        listed["broken.db"]["problem"].startswith("broken.db is damaged") and listed["visits.db"]["reviews"] == VISITS
    )
    with pytest.raises(ValueError, match="is running for"):
        Workbench(bench.folder)


def test_undo_takes_back_neither_an_unseen_step_nor_the_work_of_another_program(bench, api):
    def rename(name):
        book = api.get("analyses/visits.db/codebook").json()
        asked = {"seen": book["version"], "topic": book["entries"][0]["id"], "called": "it", "name": name}
        api.post("analyses/visits.db/codebook/rename", json=asked).raise_for_status()
        return api.get("analyses/visits.db/status").json()["undo"]["id"]

    earlier, last = rename("noodles"), rename("food")
    assert api.post("analyses/visits.db/history/undo", json={"step": earlier}).status_code == 409
    with bench.analysis() as analysis:
        analysis.codebook.rename("food", "menu")
        assert "outside the workbench" in api.post("analyses/visits.db/history/undo", json={"step": last}).text
        assert "menu" in analysis.topics


def test_taking_back_an_export_keeps_checked_reviews_and_forgets_its_key(bench, tmp_path):
    june = write_visits(tmp_path / "june.csv", first=VISITS - 2, count=5)
    with bench.analysis() as analysis:
        extent, before = analysis.extent(), analysis.reviews()
        assert analysis.preview(june).added[:2] == (3, 2) and analysis.extent() == extent
        analysis.add(june, key_column="id")
        analysis.check(VISITS, [])
        with pytest.raises(ValueError, match="checked since"):
            analysis.cut_back(extent)
        analysis.restore_check(VISITS, None)
        analysis.cut_back(extent)
        assert analysis.extent() == extent and analysis.reviews().equals(before)
        assert analysis.add(june)[:2] == (3, 2)


def test_messages_name_no_flag():
    assert on_screen(NO_TOPIC_HEAD) == "This model has no head for topics. Use a ready model."
    assert on_screen("Name one with `sheet`.") == "Name one with “Sheet”."
