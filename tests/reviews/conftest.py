import pytest

from aspect_sentiment.reviews.options import ReadingOptions
from aspect_sentiment.reviews.table import read_reviews


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        """In `content`, " / " separates lines."""
        data = content if isinstance(content, bytes) else content.replace(" / ", "\n").encode()
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


@pytest.fixture
def read(save):
    """The reviews of a file with this content, or of a source in memory."""

    def read(content, name="a.csv", **options):
        source = save(name, content) if isinstance(content, str | bytes) else content
        return read_reviews(source, ReadingOptions(**options))

    return read
