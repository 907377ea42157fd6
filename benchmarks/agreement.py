"""The size of the coded feedback, and how far its two independent codings agree: `python benchmarks/agreement.py`."""

import csv
from pathlib import Path

from aspect_sentiment.corpora.coded import CODED, read_codebook

Rows = list[dict[str, str]]


def read(pattern: str) -> Rows:
    def rows(path: Path) -> Rows:
        codebook = f"{path.parent.name}/{path.name.partition('.')[0]}"
        return [row | {"codebook": codebook} for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines())]

    return [row for path in sorted(CODED.glob(pattern)) for row in rows(path)]


def distinct(rows: Rows, *columns: str) -> set[tuple[str, ...]]:
    return {tuple(row[name] for name in ("codebook", "text", "statement", *columns)) for row in rows}


def main() -> None:
    codes, second = read("*/*.codes.csv"), read("*/*.recoded.csv")
    codebooks = {row["codebook"] for row in codes}
    print(f"{len(distinct(codes)):,} statements, {len(codebooks)} codebooks")
    print(f"{len({name.lower() for each in codebooks for name in read_codebook(each)}):,} different topic names")
    print(f"{len(distinct([row for row in codes if row['opinion']])):,} statements with opinion words")
    print(f"{len(distinct([row for row in codes if not row['topic']])):,} with no code")
    print(f"{len(distinct(second)):,} coded twice")
    recoded = {row["codebook"] for row in second}
    first = [row for row in codes if row["codebook"] in recoded]
    for columns in (("topic",), ("topic", "label")):
        one, other = (distinct([row for row in rows if row["topic"]], *columns) for rows in (first, second))
        print(f"F1 of {' and '.join(columns)}: {200 * len(one & other) / (len(one) + len(other)):.1f}")


if __name__ == "__main__":
    main()
