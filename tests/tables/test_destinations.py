import shutil

import pytest

from aspect_sentiment.hub.ownership import RECORD, WouldLoseWork
from aspect_sentiment.tables.destinations import check_output, whole_file


def write(path, text, overwrite=False):
    check_output(path, overwrite=overwrite)
    with whole_file(path, overwrite) as scratch:
        scratch.write_text(text)


def test_our_own_file_is_replaced_also_after_its_folder_moved(tmp_path):
    write(tmp_path / "old" / "a.csv", "first")
    shutil.move(tmp_path / "old", tmp_path / "new")
    write(tmp_path / "new" / "a.csv", "second")
    assert (tmp_path / "new" / "a.csv").read_text() == "second"


@pytest.mark.parametrize("was_ours", [True, False])
def test_an_edited_or_foreign_file_needs_overwrite(tmp_path, was_ours):
    path = tmp_path / "a.csv"
    if was_ours:
        write(path, "first")
    path.write_text("fixed")
    with pytest.raises(WouldLoseWork, match=r"a\.csv.*overwrite"):
        check_output(path)
    assert path.read_text() == "fixed"
    write(path, "second", overwrite=True)
    write(path, "third")
    assert path.read_text() == "third"


def test_a_copy_under_another_name_is_the_users(tmp_path):
    write(tmp_path / "a.csv", "first")
    shutil.copy(tmp_path / "a.csv", tmp_path / "january.csv")
    with pytest.raises(WouldLoseWork):
        check_output(tmp_path / "january.csv")


def test_an_edit_during_the_work_keeps_both(tmp_path):
    path = tmp_path / "a.csv"
    write(path, "first")
    with pytest.raises(WouldLoseWork, match=r"a-2\.csv"), whole_file(path) as scratch:
        scratch.write_text("second")
        path.write_text("fixed")
    assert (path.read_text(), (tmp_path / "a-2.csv").read_text()) == ("fixed", "second")


def test_overwrite_never_allows_an_input(tmp_path):
    write(tmp_path / "a.csv", "first")
    with pytest.raises(ValueError, match="is an input too"):
        check_output(tmp_path / "a.csv", tmp_path / "a.csv", overwrite=True)


def test_a_damaged_record_vouches_for_nothing(tmp_path):
    write(tmp_path / "a.csv", "first")
    (tmp_path / RECORD).write_bytes(b'\xff\n3\n[[], []]\n["a.csv"\n')
    with pytest.raises(WouldLoseWork):
        check_output(tmp_path / "a.csv")
