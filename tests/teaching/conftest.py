import pytest

from aspect_sentiment import Analysis, analyse
from support.teaching import TEXTS, TOPICS


@pytest.fixture(scope="session")
def analysed(topical_pipe, tmp_path_factory):
    path = tmp_path_factory.mktemp("teaching") / "reviews.db"
    rows = [{"id": f"r{number}", "text": text} for number, text in enumerate(TEXTS)]
    analyse(rows, TOPICS, topical_pipe, path, key_column="id").close()
    return path.read_bytes()


@pytest.fixture
def store(analysed, tmp_path):
    path = tmp_path / "reviews.db"
    path.write_bytes(analysed)
    return path


@pytest.fixture
def analysis(store):
    with Analysis.open(store) as opened:
        yield opened
