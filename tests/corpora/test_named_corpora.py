import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants

from aspect_sentiment import load_aspect_dataset
from aspect_sentiment.corpora import download
from aspect_sentiment.corpora.catalog import CORPORA, HELD_OUT_DOMAINS, LANGUAGES

CONTENT = b"The $T$ is fine\nphone\n0\nI hate the $T$\nqueue\n-1\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The Twitter corpus's addresses point at a loopback server. Yields the file that it serves."""
    (tmp_path / "file").write_bytes(CONTENT)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    source = {"url": f"http://127.0.0.1:{server.server_port}/file", "sha256": hashlib.sha256(CONTENT).hexdigest()}
    monkeypatch.setattr(download, "SOURCES", {"twitter/train.raw": source, "twitter/test.raw": source})
    monkeypatch.setattr(download, "cached_assets_path", lambda *_: tmp_path / "cache")
    monkeypatch.delenv(download.DATA_DIR_VARIABLE, raising=False)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    yield tmp_path / "file"
    server.shutdown()
    server.server_close()


def test_a_download_is_cached_and_shows_its_terms(served, caplog):
    assert load_aspect_dataset("twitter")["test"]["text"] == ["The phone is fine", "I hate the queue"]
    assert "Dong et al." in caplog.text and "Terms of use" in caplog.text
    served.unlink()
    assert load_aspect_dataset("Twitter")["test"]["exhaustive"] == [False, False]


def test_a_damaged_cache_is_fetched_again(served):
    download.corpus_file("twitter/test.raw").write_bytes(b"cut")
    assert download.corpus_file("twitter/test.raw").read_bytes() == CONTENT


def test_offline_only_the_cache_is_read(served, monkeypatch):
    assert download.corpus_file("twitter/test.raw").stat().st_mode == served.stat().st_mode
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert download.corpus_file("twitter/test.raw").read_bytes() == CONTENT
    with pytest.raises(OSError, match=r"HF_HUB_OFFLINE is set.*--data_dir"):
        download.corpus_file("twitter/train.raw")


def test_a_changed_or_missing_file_is_refused(served):
    served.write_bytes(CONTENT + b"more")
    with pytest.raises(OSError, match="sha256"):
        load_aspect_dataset("twitter")
    served.unlink()
    with pytest.raises(OSError, match="--data_dir"):
        load_aspect_dataset("twitter")
    assert not (served.parent / "cache").exists()


def test_every_named_file_has_a_pinned_source():
    ours = ("feedback", "coded-", "texts-")  # in the package, or not distributed
    public = [corpus for name, corpus in CORPORA.items() if not any(part in name for part in ours)]
    assert {name for corpus in public for names in corpus.files.values() for name in names} <= set(download.SOURCES)


@pytest.mark.corpora
@pytest.mark.parametrize(
    ("name", "counts"),
    {
        "lap14": [2313, 638],
        "rest14": [3602, 1120],
        "rest15": [1199, 542],
        "rest16": [1743, 612],
        "twitter": [6248, 692],
        "mams": [11186, 1332, 1336],
        "arts-rest": [3529],  # of 3530 rows, one has a term that is not in its sentence
        "aclt-lap14": [2096, 232, 638],
        "aclt-rest14": [3247, 361, 1120],
        "aclt-rest15": [1083, 121, 542],
        "aclt-rest16": [1573, 175, 616],
        "aclt-twitter": [5623, 625, 692],
    }.items(),
)
def test_counts_equal_the_published_ones(name, counts):
    with_conflicts = name in ("rest15", "rest16")  # these two are counted by distinct span
    assert counts == [
        sum(with_conflicts or aspect["label"] is not None for aspects in split["aspects"] for aspect in aspects)
        for split in load_aspect_dataset(name, validation_size=0).values()
    ]


@pytest.mark.corpora
@pytest.mark.parametrize(
    ("name", "texts", "opinions"),
    [
        ("aste-14res", 492, 994),
        ("aste-14lap", 328, 541),
        ("memd-clothing", 466, 636),
        ("dmaste-electronics", 399, 1545),
    ],
)
def test_the_distinct_opinions_of_a_test_set_are_all_read(name, texts, opinions):
    test = load_aspect_dataset(name)["test"]
    assert (len(test), sum(map(len, test["opinions"]))) == (texts, opinions)


def test_the_written_corpus_is_broad_and_holds_out_whole_domains():
    data = load_aspect_dataset("feedback")
    records = [*data["train"], *data["validation"]]
    domains = [{tuple(topics) for topics in data[split]["topics"]} for split in ("train", "validation")]
    assert len(records) >= 10_000 and len(domains[0]) >= 50 and not domains[0] & domains[1]
    assert len({name for topics in domains[0] for name in topics}) > 400
    assert 0.23 < sum(not record["opinions"] for record in records) / len(records) < 0.27
    words = [r["text"][o["opinion_start"] : o["opinion_end"]].split() for r in records for o in r["opinions"]]
    assert max(map(len, words)) <= 6


def test_the_translations_cover_every_language_and_no_held_out_domain():
    files = [Path(name) for name in CORPORA["feedback-translated"].files["train"]]
    assert {path.parent.name for path in files} == set(LANGUAGES) - {"en"}
    assert not {path.stem for path in files} & set(HELD_OUT_DOMAINS)
    assert len(load_aspect_dataset("feedback-translated", validation_size=0)["train"]) == 60 * len(files)
