"""Taking back what exports have added and changed."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from ..store.checks import read_checks, write_check, write_draw
from ..store.database import Database, as_json
from ..store.findings import StoredModel
from ..store.reviews import next_review, read_exports, read_layout, read_stored, reset_review, set_aside, texts_digest
from ..store.versions import Version, last_version, read_versions, rewind_versions
from .coding import Coder

Extent = dict[str, Any]  # JSON values


def extent_of(database: Database) -> Extent:
    """From now on, this connection keeps what later exports replace."""
    database.keeps_versions = True
    return {
        "next_review": next_review(database),
        "exports": [[export.id, export.is_finished] for export in read_exports(database).values()],
        "settings": dict(database.execute("SELECT name, value FROM settings")),
        "last_version": last_version(database),
    }


def _compared(database: Database, versions: dict[int, Version]) -> tuple[list[int], list[int]]:
    """The reviews whose texts or questions have changed since, and those of them whose words have."""
    retold, reworded = [], []
    for number, version in versions.items():
        ((_, _, now),) = read_stored(database, "id = ?", number, columns=[text.column for text in version.review.texts])
        if now.texts != version.review.texts:
            retold.append(number)
        if texts_digest(now) != texts_digest(version.review):
            reworded.append(number)
    return retold, reworded


def _read_again(coder: Coder, model: StoredModel, versions: dict[int, Version]) -> None:
    columns, by_export = read_layout(coder.database).text_columns, defaultdict(list)
    for number, version in versions.items():
        texts = tuple(text for text in version.review.texts if text.column in columns)
        by_export[version.export].append((number, replace(version.review, texts=texts)))
    for export, reviews in by_export.items():
        coder.encode(model, export, reviews, len(reviews))


def _restore_checks(coder: Coder, versions: dict[int, Version]) -> None:
    for number, version in versions.items():
        write_check(coder.database, number, version.check)
        if version.draw:
            write_draw(coder.database, number, version.draw)
    if any(version.check for version in versions.values()):
        coder.learn()


def _restore_settings(database: Database, settings: dict[str, str]) -> None:
    database.execute("DELETE FROM settings")
    database.execute_many("INSERT INTO settings VALUES (?, ?)", settings.items())


def _restore_exports(database: Database, was_finished: dict[int, bool]) -> None:
    for export in read_exports(database):
        if export in was_finished:
            database.execute("UPDATE exports SET is_finished = ? WHERE id = ?", was_finished[export], export)
        elif database.value("SELECT 1 FROM reviews WHERE export = ?", export):
            set_aside(database, export)  # another program added it, which kept no earlier versions
        else:
            database.execute("DELETE FROM exports WHERE id = ?", export)


def cut_back(coder: Coder, extent: Extent) -> None:
    """Delete the reviews and exports that came later, restore those that they edited, and read columns as before."""
    database, first = coder.database, extent["next_review"]
    with database.reading():
        versions = {n: each for n, each in read_versions(database, extent["last_version"]).items() if n < first}
        retold, reworded = _compared(database, versions)
    model = coder.use_model() if retold else None
    with database.writing():
        if read_checks(database, "review >= ? OR review IN (SELECT value FROM json_each(?))", first, as_json(reworded)):
            raise ValueError("Some of the added or edited reviews have been checked since, so they stay.")
        database.execute("DELETE FROM reviews WHERE id >= ?", first)
        _restore_settings(database, extent["settings"])
        if model is not None:
            _read_again(coder, model, {number: versions[number] for number in retold})
        for number, version in versions.items():
            reset_review(database, number, version.export, version.review)
        _restore_checks(coder, {number: versions[number] for number in reworded})
        if read_layout(database).key_column is None:
            database.execute("UPDATE reviews SET key = NULL WHERE key NOT NULL")
        _restore_exports(database, dict(extent["exports"]))
        rewind_versions(database, extent["last_version"])
