"""Training speed of ACLT's two encodings, on the same Rest14 aspects. Run it on an idle machine.

python benchmarks/training_speed.py [--texts 400]
"""

import argparse
import tempfile

from aspect_sentiment import (
    AcltForAspectSentiment,
    AspectSentimentTrainer,
    AspectSentimentTrainingArguments,
    load_aspect_dataset,
)
from aspect_sentiment.corpora.records import labelled
from aspect_sentiment.training.options import DEFAULT_ENCODER

TEXTS_PER_STEP = 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--texts", type=int, default=400)
    args = parser.parse_args()
    usable = [record for record in load_aspect_dataset("rest14")["train"] if labelled(record)]
    records = usable[:: max(len(usable) // args.texts, 1)][: args.texts]
    aspects = sum(len(labelled(record)) for record in records)

    rates = {}
    # Both take the same number of steps, so a pair batch has a row for each aspect of a shared one.
    for encoding, batch in (("shared", TEXTS_PER_STEP), ("pair", round(TEXTS_PER_STEP * aspects / len(records)))):
        model = AcltForAspectSentiment.from_encoder(args.encoder, encoding=encoding)
        with tempfile.TemporaryDirectory() as scratch:
            settings = AspectSentimentTrainingArguments(
                scratch, num_train_epochs=1, per_device_train_batch_size=batch, eval_strategy="no", save_strategy="no"
            )
            output = AspectSentimentTrainer(model, settings, train_dataset=records).train()
        rates[encoding] = aspects / output.metrics["train_runtime"]
    print(*(f"{name}: {rate:.1f} aspects/s" for name, rate in rates.items()), sep="\n")
    print(
        f"shared is {rates['shared'] / rates['pair']:.2f} times as fast, on {aspects} aspects in {len(records)} texts"
    )


if __name__ == "__main__":
    main()
