"""CPU seconds to check a file of reviews and to go through it once: `python benchmarks/reading.py [ROWS]`."""

import sys
import tempfile
import time
from datetime import datetime, timedelta
from itertools import cycle
from pathlib import Path

from aspect_sentiment.reviews.table import read_reviews
from aspect_sentiment.tables.writing import write_rows

SAMPLE = Path(__file__).parents[1] / "docs" / "reviews.csv"


def main(count: int) -> None:
    reviews = cycle(list(read_reviews(SAMPLE)))
    rows = [
        review.cells | {"id": number, "date": f"{datetime(2020, 1, 1) + timedelta(minutes=17 * number):%d/%m/%Y %H:%M}"}
        for number, review in zip(range(count), reviews, strict=False)
    ]
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".csv", ".jsonl", ".parquet", ".xlsx"):
            path = Path(folder, f"reviews{suffix}")
            write_rows(path, {column: {type(cell)} for column, cell in rows[0].items()}, rows)
            start = time.process_time()
            table = read_reviews(path)
            checked = time.process_time()
            assert sum(review.date is not None and review.rating is not None for review in table) > 0.9 * count
            print(f"{suffix:9} check {checked - start:.1f} s, each pass {time.process_time() - checked:.1f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
