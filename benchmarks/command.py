"""Start-up time and peak memory of the command. Run it on an idle Linux machine.

python benchmarks/command.py [--model small] [--rows 100000]
"""

import argparse
import csv
import os
import subprocess
import tempfile
import time
from pathlib import Path

from growth import reviews


def measure(*arguments: str | Path) -> tuple[float, float]:
    """The seconds and the peak megabytes of one command."""
    started = time.perf_counter()
    process = subprocess.Popen(["aspect-sentiment", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"aspect-sentiment {arguments[0]} failed.")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="small")
    parser.add_argument("--rows", type=int, default=100_000)
    args = parser.parse_args()
    predict = ("predict", "--model", args.model)

    print(f"--help: {min(measure('--help')[0] for _ in range(3)):.2f} s")
    seconds, peak = min(measure(*predict, "The soup was cold.") for _ in range(3))
    print(f"one text: {seconds:.1f} s, {peak:,.0f} MB", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for rows in (args.rows // 10, args.rows):
            source = Path(scratch, f"{rows}.csv")
            with source.open("w", newline="", encoding="utf-8") as file:
                writer = csv.writer(file)
                writer.writerow(["id", "review"])
                writer.writerows(enumerate(reviews(rows)))
            seconds, peak = measure(*predict, "--input", source, "--output", source.with_suffix(".out.csv"))
            print(f"{rows:,} rows: {seconds:.1f} s, {peak:,.0f} MB", flush=True)


if __name__ == "__main__":
    main()
