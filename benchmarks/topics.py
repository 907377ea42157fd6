"""How well found topics agree with people's, and how still they hold.

    python benchmarks/topics.py SET.jsonl... [--model small] [--trials 5]

Each line of a set has a `text` and its `codes`: pairs of a topic and a label, which is null where the set has none.

agreement  Each of the people's topics is paired with a different one of `find_topics`. This is the pairs' mean F1.
kept       A random 1% of the texts is held back. This is the share of the topics that stay when it is added.
"""

import argparse
import json
import random
import statistics
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from aspect_sentiment.analysis.analyser import Analyser
from aspect_sentiment.pipelines.judgements import best_label
from aspect_sentiment.pipelines.topic_assigner import TopicAssigner
from aspect_sentiment.pipelines.topic_rules import TopicRule
from aspect_sentiment.processing.topic_requests import Topic
from aspect_sentiment.reviews.records import Text
from aspect_sentiment.topics.finding import propose_topics, remembering


def members(codes: Iterable[tuple[int, str]]) -> list[set[int]]:
    groups = defaultdict(set)
    for text, topic in codes:
        groups[topic].add(text)
    return list(groups.values())


def agreement(theirs: list[set[int]], ours: list[set[int]]) -> float:
    table = np.array([[2 * len(one & other) / (len(one) + len(other)) for other in ours] for one in theirs])
    return 100 * table[linear_sum_assignment(table, maximize=True)].sum() / len(theirs)


def measure(path: Path, analyser: Analyser, trials: int) -> tuple[float, list[float]]:
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    texts, labels, rule = [row["text"] for row in rows], analyser.config.labels, TopicRule.of(analyser.config)
    found = [[each for _, each in own] for own in analyser.judge(Text("text", None, text, text) for text in texts)]
    judged, embed = list(dict(zip(texts, found, strict=True)).items()), remembering(analyser.embed)
    topics, kept = propose_topics(judged, labels, embed, rule).topics, []
    for trial in range(trials):
        fewer = random.Random(trial).sample(judged, round(len(judged) / 1.01))
        before = propose_topics(fewer, labels, embed, rule).topics
        kept.append(100 * len(before.keys() & topics.keys()) / len(before))

    assigner = TopicAssigner({name: Topic(examples=topic.examples) for name, topic in topics.items()}, embed, rule)
    said = [(text, best_label(each.probabilities, labels)) for text, own in enumerate(found) for each in own]
    used = {label for row in rows for _, label in row["codes"]}
    fits = zip(*assigner.assign_texts(found).fits.nonzero(), strict=True)
    ours = members((said[index][0], topic) for index, topic in fits if used == {None} or said[index][1] in used)
    score = agreement(members((text, topic) for text, row in enumerate(rows) for topic, _ in row["codes"]), ours)
    print(f"{path.stem}: agreement {score:.1f}, kept {statistics.mean(kept):.1f}: {', '.join(topics)}", flush=True)
    return score, kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--model", default="small")
    parser.add_argument("--trials", type=int, default=5)
    args = parser.parse_args()
    analyser = Analyser(args.model)
    scores, trials = zip(*(measure(path, analyser, args.trials) for path in args.sets), strict=True)
    kept = [share for own in trials for share in own]
    print(f"mean: agreement {statistics.mean(scores):.1f}, kept {statistics.mean(kept):.1f}, at worst {min(kept):.1f}")


if __name__ == "__main__":
    main()
