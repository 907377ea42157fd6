"""How well the topics that `find_topics` proposes agree with MEMD's categories.

    python benchmarks/topics.py --model small [--split validation]

It takes the found opinions that overlap a marked one which is not about the whole product. The measure is the adjusted
mutual information with that mark's topic: 0 by chance, and 1 for the same groups. The baseline groups the same opinions
by their aspect's words, as a report without topics does. In both, what falls in no group is one group.
"""

import argparse
from collections import Counter

from sklearn.metrics import adjusted_mutual_info_score

from aspect_sentiment import AspectSentimentPipeline, find_topics
from aspect_sentiment.corpora.loading import read_gold
from aspect_sentiment.corpora.records import opinions_of, pair_of
from aspect_sentiment.pipelines.topic_rules import OVERALL
from aspect_sentiment.processing.words import overlaps
from aspect_sentiment.ready.resolve import load_model
from aspect_sentiment.report.grouping import name_aspects


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", required=True)
    parser.add_argument("--split", default="test")
    parser.add_argument("--domains", nargs="+", default=["clothing", "hotel", "laptop", "restaurant"])
    args = parser.parse_args()
    pipe = AspectSentimentPipeline(load_model(args.model))
    for domain in args.domains:
        records = read_gold(f"memd-{domain}", args.split, None)
        texts = [record["text"] for record in records]
        topics, matched = find_topics(texts, model=pipe), []
        for record, results in zip(records, pipe(texts, topics=topics), strict=True):
            for result in results:
                prefix = "opinion_" if result["opinion"] else ""
                span = result[f"{prefix}start"], result[f"{prefix}end"]
                marks = [m for m in opinions_of(record) if any(overlaps(span, part) for part in pair_of(m))]
                matched += [(mark["topic"], result) for mark in marks[:1] if mark["topic"] != OVERALL]
        names = name_aspects(Counter(result["aspect"] for _, result in matched if result["aspect"]), {})
        by_topic = [result["topic"] or "" for _, result in matched]
        by_words = [names.get(result["aspect"], "") for _, result in matched]
        for method, groups in (("topics", by_topic), ("aspect words", by_words)):
            agreement = adjusted_mutual_info_score([topic for topic, _ in matched], groups)
            print(f"memd-{domain}, {len(matched)} opinions, by {method}: {len(set(groups))} groups, {agreement:.2f}")
        print("   ", ", ".join(topics))


if __name__ == "__main__":
    main()
