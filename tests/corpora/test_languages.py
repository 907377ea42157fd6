from types import SimpleNamespace

import pytest

from aspect_sentiment.analysis.analyser import Analyser
from aspect_sentiment.corpora import languages
from aspect_sentiment.corpora.catalog import LANGUAGES
from aspect_sentiment.corpora.languages import foreign_language, languages_of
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
    assert getattr(foreign_language(texts, known), "code", None) == ("de" if warns else None)


@pytest.mark.parametrize(
    ("texts", "known", "advice"),
    [
        (GERMAN, ["en"], "use the model `multilingual`"),
        (FINNISH, ["en"], "try the model"),
        (FINNISH, LANGUAGES, "check"),
    ],
)
def test_the_warning_names_the_multilingual_model_where_it_may_help(texts, known, advice):
    assert advice in foreign_language(texts, known).warning()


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


def test_the_commands_and_the_page_warn_once_of_a_model_that_was_named(command, tmp_path):
    (tmp_path / "reviews.txt").write_text("\n".join(GERMAN * 3), encoding="utf-8")
    for arguments in (["predict"], ["predict", "-o", "out.csv"], ["report", "-o", "page.html"]):
        command(*arguments, "--input", "reviews.txt", "--model", "small")
        assert command.said.count("trained on 'en'") == 1
    assert "The model was trained on" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_the_default_model_refuses_a_file_that_is_mostly_in_another_language(command, tmp_path):
    (tmp_path / "reviews.txt").write_text("\n".join(ENGLISH[:1] * 250 + GERMAN * 400), encoding="utf-8")
    with pytest.raises(SystemExit, match=r"most of this .* 'de'. Pass --model multilingual.* pass --model small"):
        command("analyse", "reviews.txt", "--store", "reviews.db")
    assert not (tmp_path / "reviews.db").exists()
    assert Analyser().warnings(GERMAN[:1]) and Analyser().warnings(ENGLISH[:1] * 6 + GERMAN * 2)


def test_plain_english_needs_no_identifier_and_a_quoted_title_is_not_plain_english(monkeypatch):
    quoting = "Ich habe The Witcher gestern gekauft, aber es ist leider viel zu langsam und sehr teuer."
    assert languages.foreign_language([quoting] * 5, ["en"]).code == "de"
    monkeypatch.setattr(languages, "_identifier", None)
    assert languages.foreign_language(["The soup was cold and the staff were rude."] * 4 + [quoting], ["en"]) is None
