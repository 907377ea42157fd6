"""What a column's name says of its job. Lower ranks are likelier, and `None` is no candidate."""

import re
from enum import Enum, auto
from functools import lru_cache

from ..tables.cells import TEXT_NAMES, is_question, matching_columns, name_words


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_TEXT = _set(
    "text texts review reviews comment comments feedback body content contents sentence message verbatim verbatims "
    "remarks tweet narrative testimonial kommentar kommentare commentaire commentaires avis texte comentario "
    "comentarios comentário texto reseña opinión recensione commento testo opmerking opmerkingen tekst"
)
_TITLE = _set("title headline summary subject heading titel titre título titulo titolo")
_WHOSE = _set("review customer user guest client your full additional other general any further free open mail email")
_REPLY = _set("reply replies replied owner developer")
_NOT_THE_WRITERS = _REPLY | _set(
    "response agent internal admin moderator manager management company business seller vendor employer host our "
    "resolution translated translation clean cleaned processed selected question error alt button status"
)
_LATER = _REPLY | _set("votes upvotes helpful helpfulness thumbs retweets exported scraped crawled downloaded")
_LIKES = _set("pros pro likes liked positives strengths advantages best")
_DISLIKES = _set("cons con dislikes disliked negatives weaknesses disadvantages worst")
_FILLERS = _set("the for of areas to management points thing things part")
_WISHES = _set("improvement improvements improve suggestion suggestions advice")
_OPEN_QUESTION = re.compile(
    r"\b(?:why|describe|explain|tell us|let us know|anything|comments?|feedback|suggestions?|thoughts|reasons?|think|"
    r"(?:dis)?liked?|enjoy\w*|improve\w*|better|best|worst|change|wrong|well|happened|missing|experience|"
    r"what (?:\w+ ){0,4}(?:could|should|would|can))\b"
)
_COMMENTS_ON = re.compile(
    r"(?:comments?|feedback) (?:on|about|for) |(?:why|reason|reasons? for (?:\w+ )?(?:score|rating))$"
    r"|(?:review|feedback|complaint) (?:description|details)$"
)
_CLOSED_QUESTION = re.compile(r"\b(?:which|where|when|who|how (?:many|often|old|long)|you hear|what (?:type|kind))\b")
_ABOUT_THE_PERSON = re.compile(
    r"\b(?:your|the|an?|what) (?:\w+ )?(?:name|e ?mail|address|phone|number|age|gender|title|role|occupation|"
    r"department|postcode|zip|company|country|city)\b"
)

_RATING = _set("rating ratings stars star rate rated bewertung sterne note valoración calificación puntuación voto")
_SCORE = _set("score satisfaction satisfied csat grade")
_OWN_RATING = _WHOSE | _RATING | _SCORE | _set("overall reviewer reviews given value out of to scale")
_NO_RATING = _set(
    "average avg mean total count number num votes helpful helpfulness sentiment confidence id date time text reason "
    "why comment comments group category type predicted"
)
_RATED_THINGS = _set(
    "hotel property venue restaurant business company listing place product item asin sku app airline store shop branch"
)

_DATE = _set("date datetime timestamp datum fecha dt")
_EVENT = _set("created creation submitted submission submit posted published recorded completed completion reviewed")
_ARRIVAL = _set("response start received opened answered written")
_TIME = _set("time at month day data")
_OF_THE_REVIEW = _set("review reviews survey feedback comment rating tweet")
_OWN_DATE = _DATE | _EVENT | _TIME | _OF_THE_REVIEW | _set("on of and utc gmt unix iso local millis since epoch ms end")
_OTHER_DATE = _set(
    "reply replied owner developer hire hired birth dob born join joined signup registration registered expiry expires "
    "version by id user author account member export exported scraped crawled downloaded termination"
)


class Kind(Enum):
    TEXT = auto()
    TITLE = auto()
    OPEN_QUESTION = auto()
    QUESTION = auto()
    CLOSED_QUESTION = auto()
    REPLY = auto()
    OTHER = auto()


def _words(name: str) -> list[str]:
    """Without a remark in brackets, and without the `value` that some feeds put around each field."""
    words = name_words(re.sub(r"\([^()]*\)|\.(?:label|value)$", " ", name[:300]))
    return [word for word in words if not word.isdigit()] or name_words(name[:300])


def names_texts(cells: list[str]) -> bool:
    """Whether a row has a name that only a column of texts would have. It marks the header."""
    names = (_words(cell) for cell in cells if 0 < len(cell) < 40 and not cell.rstrip().endswith("."))
    return bool(matching_columns(cells, TEXT_NAMES)) or any(
        words in (["pros"], ["cons"]) or (_TEXT.intersection(words) and (_TEXT | _WHOSE).issuperset(words))
        for words in names
    )


@lru_cache(maxsize=256)
def question_of(name: str) -> str | None:
    """The question that a column of this name answers."""
    if is_question(name):
        return " ".join(name.replace("_", " ").split())
    words = set(_words(name)) - _TEXT - _WHOSE - _FILLERS
    is_text = len(words) < len(_words(name))
    if words and (words <= _LIKES or (is_text and words == {"positive"})):
        return "What did you like?"
    if words and (words <= _DISLIKES or (is_text and words == {"negative"})):
        return "What did you dislike?"
    return "What could we improve?" if words and words <= _WISHES else None


def text_kind(name: str) -> Kind:
    words = _words(name)
    if is_question(name):
        sentence = " ".join(name_words(name[:300]))
        if _OPEN_QUESTION.search(sentence) and not sentence.startswith(("which", "how many", "how often")):
            return Kind.OPEN_QUESTION
        if _ABOUT_THE_PERSON.search(sentence):
            return Kind.OTHER
        return Kind.CLOSED_QUESTION if _CLOSED_QUESTION.search(sentence) else Kind.QUESTION
    if question_of(name):
        return Kind.OPEN_QUESTION
    if _COMMENTS_ON.match(" ".join(words)):
        return Kind.TEXT
    if _REPLY.intersection(words):
        return Kind.REPLY
    if not words or _NOT_THE_WRITERS.intersection(words):
        return Kind.OTHER
    if words[-1] in _TEXT:
        return Kind.TEXT
    return Kind.TITLE if words[-1] in _TITLE and (_WHOSE | _TEXT).issuperset(words[:-1]) else Kind.OTHER


def rating_rank(name: str) -> int | None:
    """From `SURE_RATINGS` on, the name alone does not make the column one of ratings."""
    words = set(_words(name))
    if is_question(name):
        if words & {"why", "reason", "explain"}:
            return None
        if words & {"recommend", "overall"}:
            return 2
        return 4 if words & (_RATING | _SCORE | {"scale", "happy"}) else None
    if words & _NO_RATING:
        return None
    if "nps" in words or {"net", "promoter"} <= words or {"likelihood", "recommend"} <= words:
        return 2
    if words <= _OWN_RATING and words & (_RATING | _SCORE) and words & {"review", "reviews", "reviewer", "your"}:
        return 0
    if words <= _OWN_RATING and words & _RATING and words & {"user", "customer", "guest", "client"}:
        return 0
    if words <= _OWN_RATING and "score" in words and words & {"customer", "guest", "client"}:
        return 0
    if words <= _OWN_RATING and words & (_RATING | {"overall"}):
        return 1
    if words & (_RATING | _SCORE | {"overall"}) or words == {"recommend"}:
        return 3 if words <= _OWN_RATING or "overall" in words else 5
    return None


SURE_RATINGS = 2
A_PART_RATED = 5  # as in `legroom_rating`


def names_what_is_rated(name: str) -> bool:
    """As `hotel`, `Product name` and `business_id` do."""
    words = set(_words(name)) - {"name", "id", "title", "url"}
    return bool(words) and words <= _RATED_THINGS


def date_rank(name: str) -> int | None:
    """From `SURE_DATES` on, the name may be that of another event, or of no date at all."""
    words = set(_words(name))
    if words & _OTHER_DATE:
        return None
    is_dated = words & (_DATE | _EVENT | {"time", "at"})
    if words & _ARRIVAL and (is_dated or words <= _OWN_DATE | _ARRIVAL - {"response"}):
        return 4
    if not words <= _OWN_DATE:
        return 5 if is_dated else None
    if not words & (_DATE | _EVENT | _TIME):
        return None
    if words & _OF_THE_REVIEW:
        return 0
    if words & (_DATE | _EVENT) and "end" not in words:
        return 1
    return 2 if words & (_DATE | {"at"}) else 3


SURE_DATES = 3


def is_another_date(name: str) -> bool:
    return bool(_OTHER_DATE.intersection(_words(name)))


def changes_later(name: str) -> bool:
    """Whether a review's cell may differ from one export to the next, as a reply or a count of votes does."""
    words = set(_words(name))
    is_reply = "response" in words and len(words & _NOT_THE_WRITERS) > 1
    return not is_question(name) and (is_reply or bool(words & _LATER))
