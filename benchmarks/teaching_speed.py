"""How long checking and teaching take on a copy of a stored analysis, such as one from `stored_analysis.py`.

    python benchmarks/teaching_speed.py reviews.db

The 400 checks are our own codes, of which every fourth review has its first one moved to another topic.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from aspect_sentiment.analysis.analysis import Analysis

CHECKS = 400


def timed(name: str, work: Callable[[], object]) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    print(f"{name}: {time.perf_counter() - wall:.3f} s, {time.process_time() - cpu:.3f} CPU s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store", type=Path)
    with (
        tempfile.TemporaryDirectory() as scratch,
        Analysis.open(shutil.copy(parser.parse_args().store, scratch)) as own,
    ):
        print(own)
        names = {entry.id: entry.name for entry in own.codebook.entries(quotes=0) if not entry.is_parent}
        rows = []
        for place, drawn in enumerate(own.to_check(CHECKS)):
            codes = [(names[topic], label) for topic, label in drawn.codes] or [(None, None)]
            if place % 4 == 0:
                codes[0] = list(names.values())[place // 4 % len(names)], "negative"
            rows += [{"review": drawn.review, "topic": topic, "label": label} for topic, label in codes]
        timed(f"teach {CHECKS} checks", lambda: own.teach(rows))
        timed("learn again", own.learn)
        timed("next random review", own.to_check)
        timed("next instructive review", lambda: own.to_check(random=False))
        timed("save a check", lambda: own.check(own.to_check()[0].review, []))
        timed("measure", own.measure)
        timed("measure with shares", lambda: own.measure(shares=True))


if __name__ == "__main__":
    main()
