from aspect_sentiment.cli.terminal import coloured


def test_only_the_weighty_evidence_is_given_as_a_reason():
    evidence = [{"word": word, "weight": weight} for word, weight in (("cold", 0.6), ("very", 0.35), ("the", 0.05))]
    soup = {"aspect": "soup", "start": 4, "end": 8, "label": "negative", "score": 0.9, "evidence": evidence}
    assert coloured("the soup was very cold", [soup]).plain.endswith("soup: negative (90%) because of: cold, very")
