import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspect_sentiment.masking import find_contacts, mask_contacts, masked, masked_span

PHONES = [
    *("07700 900123", "(415) 555-0171", "415-555-0171", "415.555.0171", "4155550171", "1-800-555-0199", "555-0123"),
    *("+44 20 7946 0958", "+44 (0)20 7946 0958", "0044 20 7946 0958", "+14155550171", "020 7946 0958"),
    *("06 39 98 12 34", "06.39.98.12.34", "0171/3920012", "98765 43210", "+91 98765-43210", "20 12 34 56"),
    *("138 0013 8000", "090-1234-5678", "612 345 678"),
    "\uff10\uff19\uff10-\uff11\uff12\uff13\uff14-\uff15\uff16\uff17\uff18",
]  # fmt: skip
CARDS = ["4111 1111 1111 1111", "4111-1111-1111-1112", "5555555555554444", "3782 822463 10005"]
CARDS += ["4111  1111  1111  1111", "4111 - 1111 - 1111 - 1111", "41111111 11111111"]
OTHER_FIGURES = [
    *("$1,299.99", "1 299 000", "€ 125 000 000", "125.000.000 VND", "£1500-2000", "500-1000", "1500000"),
    *("2024-05-01", "01/05/2024", "19-07-2015", "2024-05-01 12:30", "01.05.2024 - 03.05.2024", "12/05/24 14.30"),
    *("2014-2015", "2012 2013 2014 2015", "10.30-12.45", "BA2490", "UA 1234", "LH400/401", "A330-200 777-300"),
    *("3-4-3", "version 4.13.10", "@support", "2 @ 4.50", "rows 31 32 33"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("contact", "mask"),
    [(phone, "[phone]") for phone in PHONES]
    + [(card, "[card]") for card in CARDS]
    + [(email, "[email]") for email in ("a.o'neil+x@mail.example.org", "JOSÉ@EXAMPLE.COM", "4155550171@example.com")],
)
def test_contacts_are_masked(contact, mask):
    assert mask_contacts(f"Mine is {contact}. Thanks") == f"Mine is {mask}. Thanks"
    assert mask_contacts(f"On 2024-05-01 {contact}, $20") == f"On 2024-05-01 {mask}, $20"
    assert mask_contacts(f"{contact}\n{contact}") == f"{mask}\n{mask}"


@pytest.mark.parametrize("figure", OTHER_FIGURES)
def test_prices_dates_and_flights_stay(figure):
    assert mask_contacts(f"It was {figure}, sadly.") == f"It was {figure}, sadly."


def test_neighbours_do_not_hide_a_contact():
    assert mask_contacts("Call 6123 4567") == "Call [phone]"
    assert mask_contacts("My number is 555 0123") == "My number is [phone]"
    assert mask_contacts("4111 1111 1111 1111 12/26") == "[card] 12/26"
    assert mask_contacts("Paid $20 415-555-0171") == "Paid $20 [phone]"
    assert mask_contacts("415-555-0171 415-555-0172 / 415-555-0173") == "[phone]"
    assert mask_contacts("07700 900123 07700 900124") == "[phone]"
    assert mask_contacts("请写信a@example.org谢谢") == "请写信[email]谢谢"
    assert mask_contacts("请打13800138000谢谢") == "请打[phone]谢谢"


@given(st.lists(st.sampled_from(["cold", "soup", "a@example.org", "415-555-0171", CARDS[0]]), min_size=1), st.data())
def test_spans_follow_their_words(words, data):
    text, index = ", ".join(words), data.draw(st.integers(0, len(words) - 1))
    start = sum(len(word) + 2 for word in words[:index])
    contacts = find_contacts(text)
    span = masked_span((start, start + len(words[index])), contacts)
    assert masked(text, contacts)[slice(*span)] == mask_contacts(words[index])
