"""A team whose codebook means more than its names say: the wine list is "pasta" to them, and the screen "service"."""

from support.tiny import opinion_reviews

TOPICS = ["pasta", "staff", "service"]
MEANT = {"pasta": "pasta", "wine list": "pasta", "staff": "staff", "service": "service", "screen": "service"}
TRUTH = {
    row["text"]: {(MEANT[each["topic"]], each["label"]) for each in row["opinions"] if each["topic"] in MEANT}
    for row in opinion_reviews()
}
TEXTS = list(TRUTH)


def true_rows(reviews, by="review"):
    return [
        {by: review if by == "review" else TEXTS[review], "topic": topic, "label": label}
        for review in reviews
        for topic, label in sorted(TRUTH[TEXTS[review]]) or [(None, None)]
    ]


def codes_of(analysis, reviews=None):
    codes = {(row.review, row.topic, row.label) for row in analysis.codes().itertuples()}
    return {code for code in codes if reviews is None or code[0] in reviews}


def true_codes(reviews):
    return {(review, *code) for review in reviews for code in TRUTH[TEXTS[review]]}


def f1_on(analysis, reviews):
    ours, right = codes_of(analysis, reviews), true_codes(reviews)
    return 2 * len(ours & right) / (len(ours) + len(right))
