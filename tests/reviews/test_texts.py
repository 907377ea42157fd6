import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspect_sentiment.reviews.texts import decoded, own_words

LATE, PRAISE = "The parcel was late.", "Our friendly team offers great prices."


def test_entities_are_decoded_in_the_text_that_is_returned(read):
    (review,) = read("id,text / a&amp;b,The food isn&#x27;t good &amp;amp; caf&eacute;&notes")
    assert review.cells == {"id": "a&amp;b", "text": "The food isn't good & café&notes"}
    assert review.texts[0].text == review.texts[0].own_words == review.cells["text"]


def test_texts_with_saved_offsets_stay_as_they_are(read):
    assert list(read("row,text,aspect,start,end,label / 1,&amp; tea,tea,6,9,positive").texts()) == ["&amp; tea"]


@pytest.mark.parametrize(
    "text",
    [
        f"{LATE}\n> {PRAISE}",
        f"> {PRAISE}\n\n{LATE}",
        f"{LATE}\r\n\r\nOn Mon, 3 Jun 2024 at 10:00, Shop <a@example.com> wrote:\r\n> {PRAISE}\r\n",
        f"On 3 June 2024, Shop\n<a@example.com> wrote:\n> {PRAISE}\n{LATE}",
        f"{LATE}\n-----Original Message-----\nFrom: Shop\n{PRAISE}",
        f"{LATE}\n\nFrom: Shop <a@example.com>\nSent: Monday\nTo: Ann\nSubject: Order\n\n{PRAISE}",
        f"{LATE}\nAm 03.06.2024 um 10:00 schrieb Shop <a@example.com>:\n> {PRAISE}",
        f"{LATE}\n\nKind regards,\nAnn Lee\n{PRAISE}",
        f"{LATE}\n-- \nAnn Lee, Sales\n{PRAISE}",
        f"{LATE}\n-- \n{PRAISE}",
        f"{LATE}\nThanks, Ann\n> {PRAISE}",
        f"{LATE}\n\nSent from my iPhone",
        f"<p>{LATE}</p><br />> {PRAISE}",
    ],
)
def test_quoted_mail_and_signatures_are_blanked(text):
    assert own_words(text).strip() == LATE and own_words(text).index(LATE) == text.index(LATE)


@pytest.mark.parametrize(
    "text",
    [
        "Nice pool.\nThank you, but the room was dirty.",
        "Nice pool.\nThanks,\nbut the room was dirty",
        "Nice pool.\nAll the best staff",
        "Faults:\n- cold soup\n- stale bread",
        "Cons:\n> long hours\n> low pay",
        "Pros\n> good pay\nWhat I did not like:\n> long hours",
        "> good pay\n> kind team",
        "A long wait.\n> 2 hours at the gate",
        "From: London\nTo: Paris\nThe seat was broken.",
        "It came late.\nOn the box they wrote:\nfragile, and it was crushed",
        "Nice pool.\n--\nThe room was dirty, though.",
        "Nice pool.\nSent from my room to a worse one",
        "Price < 5 but noise > all",
    ],
)
def test_what_only_looks_like_mail_is_kept(text):
    assert own_words(text) == text


@pytest.mark.parametrize("more", ["PS: the lift is broken", "But the bed was hard", "It came late and I want a refund"])
def test_an_afterthought_is_the_writer_s(more):
    assert own_words(f"Fine.\nBest regards\nAnn\n{more}").split() == ["Fine.", *more.split()]


PIECES = ["\n", "\r\n", " ", ">", "--", "a", "Thanks,", "Ann", "On 3 May, Bo wrote:", "<br>", "&", "amp;", "#39;", ","]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_offsets_hold(text):
    text = decoded(text)
    assert decoded(text) == text
    assert all(own == each or own.isspace() for own, each in zip(own_words(text), text, strict=True))
