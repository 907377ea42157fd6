"""What RILGNet's guidance does on the Rest14 test set: `python benchmarks/guidance.py runs/rilgnet`."""

import sys

from aspect_sentiment import AspectSentimentPipeline, load_aspect_dataset
from aspect_sentiment.corpora.records import labelled
from aspect_sentiment.ready.resolve import load_model

PROMPTS = [
    "[pasta: positive, service: negative.]",
    "[pasta: negative, service: positive.]",
    "[wine list: positive.]",
    "[waiter: negative.]",
    "[dinner: neutral, prices: negative.]",
]


def main(folder: str) -> None:
    records = [
        {"text": record["text"], "aspects": labelled(record)} for record in load_aspect_dataset("rest14")["test"]
    ]
    gold = [aspect["label"] for record in records for aspect in record["aspects"]]
    pipe = AspectSentimentPipeline(load_model(folder))
    for prompt, sentence in zip(PROMPTS, pipe.model.writer(PROMPTS), strict=True):
        print(prompt, sentence)
    first = None
    for scale in (pipe.model.config.guidance_scale, 1.0, 0.0):
        pipe.model.config.guidance_scale = scale
        labels = [result["label"] for results in pipe(records) for result in results]
        first = first or labels
        right, changed = sum(map(str.__eq__, labels, gold)), sum(map(str.__ne__, labels, first))
        print(f"guidance_scale={scale}: accuracy {100 * right / len(gold):.2f}, {changed} of {len(gold)} labels change")


if __name__ == "__main__":
    main(*sys.argv[1:])
