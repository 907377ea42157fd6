"""The file of a stored analysis: kills, other writers, damage, and the commands over it."""

import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from aspect_sentiment import Analysis, analyse
from aspect_sentiment.analysis import coding
from aspect_sentiment.analysis.analyser import Analyser
from aspect_sentiment.analysis.contents import stored_contents
from aspect_sentiment.analysis.listener import Listener
from aspect_sentiment.report import writing
from support.checks import run_python, visible_files, write_jsonl
from support.tiny import SENTENCE, THINGS, opinion_reviews

TEXTS = list(dict.fromkeys(row["text"] for row in opinion_reviews()))
KILLED_WHILE_WRITING = """
import os, signal, sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.execute("PRAGMA cache_size = 0")
database.execute("DELETE FROM findings")
database.execute("UPDATE texts SET text = zeroblob(100000)")
os.kill(os.getpid(), signal.SIGKILL)
"""


def stop_at_batch(monkeypatch, number):
    monkeypatch.setattr(coding, "BATCH_REVIEWS", 10)
    judge, calls = Analyser.judge, []

    def stopping(analyser, texts):
        calls.append(None)
        if len(calls) == number:
            raise KeyboardInterrupt
        return judge(analyser, texts)

    monkeypatch.setattr(Analyser, "judge", stopping)


def test_a_kill_loses_no_finished_batch_and_the_same_call_goes_on(topical_pipe, store, encoded, monkeypatch):
    stop_at_batch(monkeypatch, 3)
    with pytest.raises(KeyboardInterrupt):
        analyse(TEXTS[:45], THINGS, topical_pipe, store)
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, store]).returncode == -signal.SIGKILL
    assert {path.stat().st_mode & 0o777 for path in store.parent.glob("reviews.db*")} == {0o600}
    assert store.with_name("reviews.db-journal").exists()
    with Analysis.open(store) as part:
        assert len(part) == 20 and "interrupted" in stored_contents(part.database).warnings[0]
    whole = analyse(TEXTS[:45], THINGS, topical_pipe, store)
    assert encoded == TEXTS[:45] and not stored_contents(whole.database).warnings
    assert whole.codes().equals(analyse(TEXTS[:45], THINGS, topical_pipe).codes())


def test_an_interrupted_export_can_be_finished_after_another_of_its_name(topical_pipe, store, monkeypatch):
    stop_at_batch(monkeypatch, 2)
    with pytest.raises(KeyboardInterrupt):
        analyse(TEXTS[:25], THINGS, topical_pipe, store)
    analysis = analyse(TEXTS[25:30], THINGS, topical_pipe, store)
    assert analysis.add(TEXTS[:25])[:2] == (15, 10)


def test_an_interrupted_change_of_model_keeps_the_old_findings_and_goes_on(topical_pipe, store, encoded, monkeypatch):
    before = analyse(TEXTS[:25], THINGS, topical_pipe, store).findings()
    stop_at_batch(monkeypatch, 2)
    with pytest.raises(KeyboardInterrupt):
        analyse(None, model=topical_pipe, store=store, threshold=0.999)
    assert Analysis.open(store).findings().equals(before)
    assert not analyse(None, model=topical_pipe, store=store, threshold=0.999).findings().equals(before)
    assert encoded == TEXTS[:25] * 2


def test_a_second_writer_is_refused_while_a_reader_is_not(topical_pipe, store):
    refusals = []

    class Interrupting(Listener):
        def say(self, message):
            with ThreadPoolExecutor() as pool:
                refusals.append(pool.submit(analyse, [SENTENCE], THINGS, topical_pipe, store).exception())
                assert len(pool.submit(Analysis.open, store).result()) == 3

    assert len(analyse(TEXTS[:3], THINGS, topical_pipe, store, listener=Interrupting())) == 3
    assert "Another run is writing" in str(refusals[0])


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def overwrite_the_middle(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2] + b"\xff" * 70_000 + content[len(content) // 2 + 70_000 :])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: run_sql(path, "PRAGMA user_version = 99"), "has format 99.*Upgrade"),
        (lambda path: path.write_bytes(path.read_bytes()[:100_000]), "is damaged"),
        (overwrite_the_middle, "is damaged"),
        (lambda path: path.write_text("text\nTea\n"), "is not a stored analysis"),
        (lambda path: path.unlink() or run_sql(path, "CREATE TABLE mine (a)"), "is not a stored analysis"),
    ],
    ids=["newer", "cut short", "overwritten", "a CSV", "another database"],
)
def test_a_file_that_cannot_be_used_is_named_and_left_as_it_is(topical_pipe, store, damage, message):
    analyse(TEXTS[:3], THINGS, topical_pipe, store).close()
    damage(store)
    before = store.read_bytes()
    with pytest.raises(ValueError, match=f"reviews.db .*{message}"):
        analyse([SENTENCE], model=topical_pipe, store=store)
    assert store.read_bytes() == before


def export(name, numbers):
    return write_jsonl(Path(name), [{"id": f"r{n}", "text": TEXTS[n], "shop": "ab"[n % 2]} for n in numbers])


def test_the_monthly_job(command, topical):
    flags = ["--store", "reviews.db", "--key-column", "id", "--topic", "pasta", "--topic", "staff"]
    command("analyse", export("january.jsonl", range(30)), *flags, "--model", topical)
    command("analyse", export("february.jsonl", range(20, 45)), "--store", "reviews.db")
    assert "february.jsonl: 15 new, 10 known, 0 changed.\nreviews.db holds 45 reviews and 2 topics." in command.said
    command("remove", "reviews.db", "r0")
    command("analyse", "--store", "reviews.db", "--topic", "screen")
    assert "reviews.db holds 44 reviews and 1 topics" in command.said
    assert " of 44 reviews" in command("topics", "reviews.db")
    with pytest.raises(SystemExit, match="analysed already, so --topic cannot apply"):
        command("report", "reviews.db", "--topic", "pasta")
    with closing(sqlite3.connect("reviews.db")) as tool:
        query = "SELECT name, topic FROM codes, reviews, exports WHERE reviews.id = review AND exports.id = export"
        assert set(tool.execute(query)) == {("january.jsonl", "screen"), ("february.jsonl", "screen")}

    script = "import atexit, sys, aspect_sentiment_launcher as launcher; sys.argv = ['a', 'report', 'reviews.db']; "
    script += "atexit.register(lambda: print({'torch', 'transformers'} & set(sys.modules))); launcher.main()"
    assert run_python("-c", script) == "set()\n"
    assert visible_files() == {"january.jsonl", "february.jsonl", "reviews.db", "report.html"}


@pytest.fixture
def reported(monkeypatch):
    """The contents of each report that a command has made."""
    contents = []
    monkeypatch.setattr(writing, "write_report", lambda made, *_, **__: contents.append(made) or [])
    return contents


def test_a_report_of_several_files_has_them_all_once(command, topical, reported):
    command("report", "-i", export("a.jsonl", range(30)), "-i", export("b.jsonl", range(20, 99)), "--model", topical)
    assert list(reported[0].reviews.exports) == ["a.jsonl"] * 30 + ["b.jsonl"] * 69
    assert len({topic.name for topic in reported[0].codebook} & set(THINGS)) >= 3


def test_aspects_are_listed_if_asked_for_or_if_the_texts_are_few(command, topical, reported):
    Path("groups.yaml").write_text("food: [pasta]")
    command("report", export("a.jsonl", range(99)), "--model", topical, "--aspect", "Pasta")
    command("report", "a.jsonl", "--model", topical, "--groups", "groups.yaml")
    command("report", export("b.jsonl", range(2)), "--model", topical)
    assert [contents.codes for contents in reported] == [None] * 3 and set(reported[0].findings.terms) == {"Pasta"}


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "parquet"])
def test_saved_predictions_give_the_report_of_the_reviews(command, topical, reported, suffix):
    lines = [f"- {SENTENCE},a,2024-01-05,1", ",b,,3", *["Slow. The pasta was great.,A,2024-01-09,5"] * 2]
    Path("a.csv").write_text("\n".join(["text,label,Date,rating", *lines]))
    flags = ["--topic", "pasta", "--topic", "service", "--model", topical]
    command("report", "a.csv", *flags)
    command("predict", "-i", "a.csv", "-o", f"saved.{suffix}", *flags)
    command("report", f"saved.{suffix}", "--model", topical)

    def facts(contents):
        reviews, found, codes = contents.reviews, contents.findings, contents.codes
        coded = sorted(
            (int(finding), contents.codebook[topic].name, contents.labels[label])
            for finding, topic, label in zip(codes.finding, codes.topic, codes.label, strict=True)
        )
        spans = found.review.tolist(), found.aspect.tolist(), found.opinion.tolist()
        return reviews.texts, reviews.dates, reviews.ratings, reviews.columns, spans, coded

    assert facts(reported[1]) == facts(reported[0])
    with pytest.raises(SystemExit, match="holds predictions already"):
        command("analyse", f"saved.{suffix}", "--store", "reviews.db")
