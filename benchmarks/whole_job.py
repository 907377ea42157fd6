"""From a file to its report, with default flags and start-up, beside another release. Run it on an idle Linux machine.

    python benchmarks/whole_job.py REVIEWS.csv [--other "/path/to/its/venv/bin/aspect-sentiment"]

It starts with an empty cache. Then come the start-up times of the other commands.
"""

import argparse
import csv
import shlex
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

from timing import run, write_texts

SENTENCE = "The pasta was great but the service was slow."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path, help="with a column `text`")
    parser.add_argument("--other", help="the command of another release")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        command = partial(run, "aspect-sentiment", HF_ASSETS_CACHE=str(folder / "cache"))
        report = "report", "--input", args.source, "--output"
        ours = {name: command(*report, folder / f"{name}.html") for name in ("first", "later")}
        other = args.other and run(*shlex.split(args.other), *report, folder / "other.html")
        if other:
            print(f"report, the other release: {other}")
        for name, usage in ours.items():
            line = f"report, {name} run: {usage}"
            if other:
                line += f"; {other.seconds / usage.seconds:.2f} times as fast"
                line += f", in {usage.megabytes / other.megabytes:.0%} of the memory"
            print(line, flush=True)

        with args.source.open(newline="", encoding="utf-8") as file:
            texts = [row["text"] for row in islice(csv.DictReader(file), 100)]
        few, codes = write_texts(folder / "few.csv", texts), folder / "codes.csv"
        codes.write_text("review,topic\n" + "".join(f"{n},{'price' if n % 2 else 'service'}\n" for n in range(50)))
        store, sample = folder / "few.db", folder / "sample.csv"
        command("analyse", few, "--store", store, "--topic", "price", "--topic", "service")
        starts = {
            "predict, one text": ["predict", SENTENCE],
            "predict, one text, --no-fast": ["predict", SENTENCE, "--no-fast"],
            "report on a store of 100": ["report", store, "--output", folder / "few.html"],
            "sample": ["sample", store, "--size", 20, "--output", sample],
            "teach": ["teach", store, codes],
        }
        for name, arguments in starts.items():
            print(f"{name}: {command(*arguments)}", flush=True)


if __name__ == "__main__":
    main()
