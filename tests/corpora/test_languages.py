from types import SimpleNamespace

import pytest

from aspect_sentiment.corpora.catalog import LANGUAGES
from aspect_sentiment.corpora.languages import language_warning, languages_of
from aspect_sentiment.training.provenance import note_languages

ENGLISH = ["The room was clean and the people at the desk were very helpful.", "Cold soup", "pasta carbonara", "10/10"]
GERMAN = ["Das Zimmer war sauber, aber wir haben über eine Stunde auf das Frühstück gewartet.", "Die Suppe war kalt."]
FINNISH = ["Huone oli siisti, mutta odotimme aamiaista yli tunnin."]


@pytest.mark.parametrize(
    ("texts", "known", "warns"),
    [
        (ENGLISH, ["en"], False),
        (ENGLISH * 3 + GERMAN, ["en"], False),
        (ENGLISH + GERMAN, ["en"], True),
        (GERMAN + [""] * 500, ["en"], True),
        (GERMAN, ["de", "en"], False),
        (GERMAN, [], False),
        (["", "\ud800 a"], ["en"], False),
    ],
)
def test_a_warning_needs_many_texts_in_another_language(texts, known, warns):
    assert ("'de'" in (language_warning(texts, known) or "")) == warns


@pytest.mark.parametrize(
    ("texts", "known", "advice"),
    [
        (GERMAN, ["en"], "use the model `multilingual`"),
        (FINNISH, ["en"], "try the model"),
        (FINNISH, LANGUAGES, "check"),
    ],
)
def test_the_warning_names_the_multilingual_model_where_it_may_help(texts, known, advice):
    assert advice in language_warning(texts, known)


def test_short_texts_add_no_language():
    assert languages_of(ENGLISH) == {"en"}


@pytest.mark.parametrize(
    ("before", "after"),
    [(None, ["de"]), ({"settings": {}, "language": ["en"]}, ["de", "en"]), ({"settings": {}}, None)],
)
def test_training_adds_its_languages_unless_the_earlier_ones_are_unknown(before, after):
    config = SimpleNamespace(provenance=before)
    note_languages(config, [[{"text": text} for text in GERMAN]])
    assert config.provenance.get("language") == after


def test_the_commands_and_the_page_warn_once(command, tmp_path, monkeypatch):
    said = []
    monkeypatch.setattr("aspect_sentiment.analysis.predicting.messages.print", lambda *lines, **_: said.extend(lines))
    (tmp_path / "reviews.txt").write_text("\n".join(GERMAN * 3), encoding="utf-8")
    for arguments in (["predict"], ["predict", "-o", "out.csv"], ["report", "-o", "page.html"]):
        said.clear()
        command(*arguments, "--input", "reviews.txt", "--model", "small")
        assert sum("trained on 'en'" in line for line in said) == 1
    assert '<p role="alert"><strong>The model was trained on' in (tmp_path / "page.html").read_text(encoding="utf-8")
