"""Proposing topics from the judgements of a sample of texts. No text meets the model here, only names and examples.

Names are picked one at a time from a fixed set, each for what it adds to those before. Nothing is left to chance, and
every choice rests on sums over all remarks, so a few more reviews seldom change one.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ..pipelines.judgements import Vectors
from ..pipelines.topic_assigner import Embed, TopicAssigner
from ..pipelines.topic_rules import OVERALL, TopicRule, unit
from ..processing.topic_requests import Topic, Topics, name_key, senses
from .naming import Namer, description_of, without_common_part
from .proposal import JudgedText, Proposal, TooFewOpinions
from .remarks import Remark, first_texts, read_remarks
from .vocabulary import stems

MIN_OPINIONS = 10
MOST_TOPICS, MOST_ADDITIONS, MOST_PARTS = 20, 8, 6
LEAST_GAIN = 0.0005  # in the remarks' mean cosine to their nearest name
TWINS = 0.6  # the cosine from which two names mean the same
CLEARLY = 0.3  # the cosine from which a remark is evidence of a topic
LEAST_SHARE, LEAST_TEXTS = 0.01, 3  # with such evidence
LEAD = 0.07  # by which that remark must be nearer to it than to all else
KNOWN_LEAD = 0.05  # what the topics of a codebook gain on their cosines, so that they are not proposed anew
RELATED = 0.45  # the cosine to a topic of the codebook from which it explains a remark
SIBLINGS = 0.35  # the mean cosine from which topics share a parent


def remembering(embed: Embed) -> Embed:
    """`embed`, which then reads each phrase once."""
    known: dict[str, Vectors] = {}

    def remembered(phrases: Sequence[str]) -> Vectors:
        if new := [phrase for phrase in dict.fromkeys(phrases) if phrase not in known]:
            known.update(zip(new, embed(new), strict=True))
        return np.array([known[phrase] for phrase in phrases])

    return remembered


def pick_names(
    cosines: Vectors, covered: Vectors, texts: NDArray[np.intp], weights: Vectors, twins: NDArray[np.bool_], most: int
) -> list[int]:
    """Greedy facility location: each next name brings the remarks nearest to some name.

    Args:
        cosines: `[remarks, names]`.
        covered: How near each remark is to something else, which a name has to beat.
        texts: The number of each remark's text. A long text counts for more than a short one, but not in proportion.
        weights: What each name's gain is multiplied by.
        twins: `[names, names]`, true where two mean the same.
    """
    shares = np.bincount(texts)[texts] ** -0.5
    shares, least_texts = (shares / shares.sum()).astype(np.float32), max(LEAST_TEXTS, LEAST_SHARE * texts.max())
    is_open, picked = np.ones(len(weights), dtype=bool), list[int]()
    while len(picked) < most:
        gains = shares @ np.maximum(cosines - covered[:, None], 0)
        is_open &= gains >= LEAST_GAIN
        to_beat = (covered + LEAD).clip(min=CLEARLY)
        for best in np.argsort(-gains * weights, kind="stable").tolist():
            if is_open[best] and len(set(texts[cosines[:, best] > to_beat].tolist())) >= least_texts:
                break
            is_open[best] = False
        else:
            break
        picked.append(best)
        covered = np.maximum(covered, cosines[:, best])
        is_open &= ~twins[best]
    return picked


def _describe(
    names: Sequence[str], namer: Namer, remarks: Sequence[Remark], vectors: Vectors, covered: Vectors, embed: Embed
) -> tuple[Topics, dict[str, Vectors]]:
    """The topics, and the middle of each one's remarks."""
    named, topics, middles = embed(names), {}, {}
    nearest = np.column_stack([vectors @ named.T, covered]).argmax(axis=1)
    for index, name in enumerate(names):
        if len(own := np.flatnonzero(nearest == index)):
            members = [remarks[member] for member in own.tolist()]
            examples = namer.examples(name, members, [other for other in names if other != name])
            middles[name] = unit(named[index] + unit(vectors[own].mean(axis=0)))
            topics[name] = Topic(description_of(name, examples), tuple(examples))
    return topics, middles


def _under_parents(topics: Topics, middles: Mapping[str, Vectors]) -> Topics:
    """Close topics get a parent that is named after the first two. `topics` come, and stay, the commonest first."""
    vectors = np.array([middles[name] for name in topics])
    centred = unit(vectors - vectors.mean(axis=0) / 2)
    names, cosines, groups = list(topics), centred @ centred.T, [[index] for index in range(len(topics))]
    while len(groups) > 1:
        pairs = [(one, other) for index, one in enumerate(groups) for other in groups[index + 1 :]]
        one, other = max(pairs, key=lambda pair: cosines[np.ix_(*pair)].mean())
        if cosines[np.ix_(one, other)].mean() < SIBLINGS:
            break
        groups.remove(other)
        one += other
    parents: dict[str, str] = {}
    for first, *rest in ([names[index] for index in sorted(group)] for group in groups if len(group) > 1):
        parent = " and ".join([first, *(name for name in rest if stems(name).isdisjoint(stems(first)))][:2])
        parents |= dict.fromkeys([first, *rest], parent[0].upper() + parent[1:])
    return {name: topic._replace(parent=parents.get(name)) for name, topic in topics.items()}


def _beside_known(topics: Topics, known: Topics, embed: Embed) -> Topics:
    """Each takes the parent of a close topic of the codebook."""
    cosines, parents = embed(list(topics)) @ embed(list(known)).T, [topic.parent for topic in known.values()]
    return {
        name: topic._replace(parent=parents[own.argmax()] if own.max() >= SIBLINGS else None)
        for (name, topic), own in zip(topics.items(), cosines, strict=True)
    }


def _count(topics: Topics, texts: Sequence[JudgedText], embed: Embed, rule: TopicRule) -> Counter[str]:
    judgements = [own for _, own in texts]
    findings, fitting = TopicAssigner(topics, embed, rule).assign_texts(judgements).fits.nonzero()
    owners, names = np.repeat(np.arange(len(texts)), list(map(len, judgements))), list(topics)
    return Counter(names[topic] for _, topic in set(zip(owners[findings].tolist(), fitting.tolist(), strict=True)))


def _candidates(namer: Namer, unexplained: Sequence[Remark], known: Topics, embed: Embed) -> dict[str, float]:
    """The names, with their weights, that mean something else than the `known` topics."""
    taken = set(map(name_key, known))
    weights = {name: weight for name, weight in namer.candidates(unexplained).items() if name_key(name) not in taken}
    if not (weights and known):
        return weights
    read = embed([phrase for name, topic in known.items() for phrase, _ in senses(name, topic)])
    cosines = (embed(list(weights)) @ read.T).max(axis=1)
    return {name: weight for (name, weight), cosine in zip(weights.items(), cosines, strict=True) if cosine < TWINS}


def _covered(vectors: Vectors, known: Topics, embed: Embed, rule: TopicRule) -> Vectors:
    """The cosine that a new name must beat for each remark. So a vague remark is evidence of nothing."""
    covered: Vectors = (vectors @ embed([OVERALL])[0]).clip(min=rule.threshold)
    for phrase, meaning in (sense for name, topic in known.items() for sense in senses(name, topic)):
        own = rule.vectors(meaning, embed(rule.phrases(phrase, meaning)))
        covered = np.maximum(covered, (vectors @ own.T).max(axis=1) + KNOWN_LEAD)
    return covered


def propose_topics(
    judged: Iterable[JudgedText],
    labels: Sequence[str],
    embed: Embed,
    rule: TopicRule,
    known: Topics | None = None,
    within_a_topic: bool = False,
) -> Proposal:
    """Topics for what the `known` ones leave. With those, finding none is an answer and no error."""
    texts, embed, known = first_texts(judged), remembering(embed), known or {}
    remarks, vectors = read_remarks(texts, labels)
    too_few = TooFewOpinions(f"{len(remarks)} opinions in {len(texts)} different texts are too few to find topics in.")
    if len(remarks) < MIN_OPINIONS:
        raise too_few
    compare = without_common_part(embed)
    namer = Namer([text for text, _ in texts], remarks, compare)
    covered, are_additions = _covered(vectors, known, embed, rule), bool(known) and not within_a_topic
    unexplained = [remarks[index] for index in np.flatnonzero(covered < RELATED)] if are_additions else []
    weights = _candidates(namer, unexplained, known, compare)
    most = MOST_PARTS if within_a_topic else MOST_ADDITIONS if known else MOST_TOPICS
    names = list(weights)
    if names:
        named, numbers = embed(names), np.array([remark.text for remark in remarks])
        twins = compare(names) @ compare(names).T >= TWINS
        picked = pick_names(vectors @ named.T, covered, numbers, np.array(list(weights.values())), twins, most)
        names = [names[index] for index in picked]
    topics, middles = _describe(names, namer, remarks, vectors, covered, embed) if names else ({}, {})
    counts = _count(known | topics, texts, embed, rule) if topics else Counter[str]()
    topics = {name: topics[name] for name in sorted(topics, key=lambda name: (-counts[name], name)) if counts[name]}
    if not topics and not known:
        raise too_few
    if topics and not within_a_topic:
        topics = _beside_known(topics, known, compare) if known else _under_parents(topics, middles)
    return Proposal(topics, {name: counts[name] for name in topics}, len(texts))
