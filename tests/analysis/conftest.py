import pytest

from aspect_sentiment.analysis.analyser import Analyser


@pytest.fixture
def encoded(monkeypatch):
    """The texts that the model has been given."""
    texts, judge = [], Analyser.judge

    def counting(analyser, given):
        given = list(given)
        texts.extend(text.own_words for text in given)
        return judge(analyser, given)

    monkeypatch.setattr(Analyser, "judge", counting)
    return texts


@pytest.fixture
def store(tmp_path):
    return tmp_path / "reviews.db"
