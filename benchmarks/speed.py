"""Aspects a second on the Rest14 test set, beside the stock sentence-pair pipeline. Run it on an idle machine.

    python benchmarks/speed.py [--model small] [--baseline google-bert/bert-base-uncased] [--int8]

Times include tokenising and post-processing. The contestants take turns, and each one's best round counts.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from timing import seconds
from transformers import AutoModelForSequenceClassification, logging, pipeline

from aspect_sentiment import AspectSentimentPipeline, fast_model, load_aspect_dataset
from aspect_sentiment.corpora.records import labelled
from aspect_sentiment.ready.resolve import load_model
from aspect_sentiment.runtime.export import export_onnx

SENTENCE = "The pasta was great but the service was slow."
TOPICS = ["food", "drinks", "service", "price", "atmosphere", "location"]


def baseline(encoder: str, records: list[dict[str, Any]], dtype: torch.dtype) -> Callable[[], Any]:
    """One (sentence, aspect) pair for each aspect, in batches of 32, sorted by tokens before the clock starts."""
    model = AutoModelForSequenceClassification.from_pretrained(encoder, num_labels=3, dtype=dtype)
    pipe = pipeline("text-classification", model=model, tokenizer=encoder)
    pairs = [{"text": r["text"], "text_pair": r["text"][a["start"] : a["end"]]} for r in records for a in r["aspects"]]
    pairs.sort(key=lambda pair: len(pipe.tokenizer(**pair).input_ids))
    return lambda: pipe(pairs, batch_size=32)


def runner(pipe: Any, inputs: Any, **arguments: Any) -> Callable[[], Any]:
    def run() -> Any:
        if writer := getattr(pipe.model, "writer", None):
            writer.cache.clear()  # a second round would otherwise generate nothing
        return pipe(inputs, **arguments)

    return run


def without_onednn(job: Callable[[], Any]) -> Callable[[], Any]:
    """The job on the matrix library that the stock pipeline uses."""

    def run() -> Any:
        torch.backends.mkldnn.enabled = False
        try:
            return job()
        finally:
            torch.backends.mkldnn.enabled = True

    return run


def labels_of(results: list[list[dict[str, Any]]]) -> list[str]:
    return [result["label"] for text in results for result in text]


def report_raw(name: str, pipe: Any, texts: list[str], rounds: int) -> None:
    jobs = [runner(pipe, texts), *[runner(pipe, texts, topics=TOPICS)] * pipe.model.config.topics]
    plain, *with_topics = map(min, zip(*([seconds(job) for job in jobs] for _ in range(rounds)), strict=True))
    latency = statistics.median(seconds(runner(pipe, SENTENCE)) for _ in range(30))
    shares = [f"{plain / taken:.0%} of that with topics" for taken in with_topics]
    print(f"{name}: {len(texts) / plain:.1f} raw texts/s", *shares, f"{1000 * latency:.1f} ms for one alone", sep=", ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="small")
    parser.add_argument("--baseline", action="append", default=[], help="an encoder for the stock pipeline")
    parser.add_argument("--int8", action="store_true", help="also time the int8 export")
    parser.add_argument("--onnx", action="store_true", help="also time the float32 and int8 exports")
    parser.add_argument("--no-guidance", action="store_true", help="also time a RILGNet without its guidance")
    parser.add_argument("--no-onednn", action="store_true", help="also time PyTorch's default matrix products")
    parser.add_argument(
        "--raw", action="store_true", help="also time raw text, with topics if it can, and one sentence alone"
    )
    parser.add_argument("--texts", type=int, help="use only the first so many texts")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--dtype", default="float32")
    args = parser.parse_args()
    logging.set_verbosity_error()
    logging.disable_progress_bar()

    test, dtype = list(load_aspect_dataset("rest14")["test"])[: args.texts], getattr(torch, args.dtype)
    records = [{"text": record["text"], "aspects": labelled(record)} for record in test if labelled(record)]
    gold = labels_of([record["aspects"] for record in records])
    pipes = {"pipeline": AspectSentimentPipeline(load_model(args.model, dtype=dtype))}
    if args.no_guidance:
        pipes["no guidance"] = AspectSentimentPipeline(load_model(args.model, dtype=dtype, guidance=False))
    if args.onnx:
        with tempfile.TemporaryDirectory() as scratch:
            export_onnx(load_model(args.model), Path(scratch))
            pipes["ONNX float32"] = AspectSentimentPipeline(load_model(scratch))
    if args.onnx or args.int8:
        pipes["ONNX int8"] = AspectSentimentPipeline(load_model(fast_model(args.model)))

    jobs = {name: runner(pipe, records) for name, pipe in pipes.items()}
    if args.no_onednn:
        jobs["without oneDNN"] = without_onednn(jobs["pipeline"])
    ours = set(jobs)
    jobs |= {f"stock {encoder}": baseline(encoder, records, dtype) for encoder in args.baseline}
    best, outputs = dict.fromkeys(jobs, float("inf")), {}
    for _ in range(args.rounds):
        for name, job in jobs.items():
            started = time.perf_counter()
            outputs[name] = job()
            best[name] = min(best[name], time.perf_counter() - started)

    print(f"{len(records)} texts, {len(gold)} aspects, {torch.get_num_threads()} threads, {pipes['pipeline'].device}")
    for name, taken in best.items():
        line = f"{name}: {len(gold) / taken:.1f} aspects/s, {1000 * taken / len(records):.1f} ms a text"
        if name in ours:
            hits = statistics.mean(a == b for a, b in zip(labels_of(outputs[name]), gold, strict=True))
            ratios = [f"{best[other] / taken:.2f}x {other}" for other in best if other not in ours]
            line = ", ".join([line, f"accuracy {100 * hits:.2f}", *ratios])
        print(line)
    for name, pipe in pipes.items() if args.raw else ():
        report_raw(name, pipe, [record["text"] for record in test], args.rounds)


if __name__ == "__main__":
    main()
