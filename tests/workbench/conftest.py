import shutil
import threading

import pytest
from playwright.sync_api import expect

from aspect_sentiment import analyse
from aspect_sentiment.analysis import coding
from aspect_sentiment.analysis.analyser import Analyser
from support.workbench import PATIENCE, TOPICS, Bench, write_visits


@pytest.fixture(scope="session")
def stored(topical, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    analyse(write_visits(folder / "visits.csv"), TOPICS, topical, folder / "visits.db").close()
    return folder / "visits.db"


@pytest.fixture
def bench(topical, stored, tmp_path):
    """A running workbench, in a folder with `visits.db`."""
    (tmp_path / "analyses").mkdir()
    shutil.copy(stored, tmp_path / "analyses")
    expect.set_options(timeout=1000 * PATIENCE)
    bench = Bench(tmp_path / "analyses", topical)
    yield bench
    bench.stop()
    expect.set_options(timeout=None)


@pytest.fixture
def batches(monkeypatch):
    """The model reads 50 reviews at a time, and each batch waits for a `release`."""
    allowed, judge = threading.Semaphore(0), Analyser.judge

    def judge_when_allowed(self, texts):
        assert allowed.acquire(timeout=PATIENCE)
        return judge(self, texts)

    monkeypatch.setattr(coding, "BATCH_REVIEWS", 50)
    monkeypatch.setattr(Analyser, "judge", judge_when_allowed)
    yield allowed
    allowed.release(100)
