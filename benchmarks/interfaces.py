"""Seconds for the same jobs through each interface, with its defaults. Run it on an idle Linux machine.

    python benchmarks/interfaces.py REVIEWS.csv [--many 100000] [--only command server] [--features topics found]

The long texts are the file's first 100. The short ones are its sentences, made distinct where they run out. The
command's times include its start-up; the others are running already. Spark is timed where pyspark is installed.
"""

import argparse
import csv
import json
import re
import runpy
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from itertools import count, islice
from pathlib import Path
from typing import Any

import httpx
from timing import Usage, run, seconds, write_texts

TOPICS = ["delivery", "food", "price", "refunds", "customer service", "app"]
FEATURES = {"aspects": {}, "topics": {"topics": TOPICS}, "explain": {"explain": True}}
FLAGS = {"aspects": [], "topics": [f"--topic={topic}" for topic in TOPICS], "explain": ["--explain"]}
TEXTS_IN_A_REQUEST, CLIENTS = 20, 4
Jobs = dict[str, Callable[[list[str]], Any]]  # by feature. "found" is an analysis that finds its own topics


@contextmanager
def command(folder: Path) -> Iterator[Jobs]:
    def predict(feature: str, texts: list[str]) -> Usage:
        files = "--input", write_texts(folder / "in.csv", texts), "--output", folder / "out.jsonl"
        return run("aspect-sentiment", "predict", *files, *FLAGS[feature])

    def analyse(texts: list[str]) -> Usage:
        store = folder / f"{uuid.uuid4()}.db"
        return run("aspect-sentiment", "analyse", write_texts(folder / "in.csv", texts), "--store", store)

    yield {feature: partial(predict, feature) for feature in FEATURES} | {"found": analyse}


def _pipeline(int8: bool) -> Any:
    from transformers import pipeline

    from aspect_sentiment import fast_model, ready_model

    return pipeline("aspect-sentiment", model=fast_model() if int8 else ready_model(), device="cpu")


@contextmanager
def pipeline(folder: Path, int8: bool) -> Iterator[Jobs]:
    pipe = _pipeline(int8)
    yield {feature: partial(pipe, **arguments) for feature, arguments in FEATURES.items()}


@contextmanager
def analysis(folder: Path) -> Iterator[Jobs]:
    from teaching import Quiet

    from aspect_sentiment import analyse

    yield {"topics": partial(analyse, topics=TOPICS, listener=Quiet()), "found": partial(analyse, listener=Quiet())}


@contextmanager
def server(folder: Path) -> Iterator[Jobs]:
    import serving

    def ask(feature: str, texts: list[str]) -> None:
        size = 1 if feature == "explain" else TEXTS_IN_A_REQUEST
        parts = [texts[start : start + size] for start in range(0, len(texts), size)]
        bodies = [json.dumps({"inputs": part, "parameters": FEATURES[feature]}) for part in parts]
        list(clients.map(lambda body: client.post("/", content=body).raise_for_status(), bodies))

    with (
        serving.server([]) as port,
        httpx.Client(base_url=f"http://{serving.HOST}:{port}", timeout=600) as client,
        ThreadPoolExecutor(CLIENTS) as clients,
    ):
        yield {feature: partial(ask, feature) for feature in FEATURES}


@contextmanager
def workbench(folder: Path) -> Iterator[Jobs]:
    from aspect_sentiment.workbench.running import Workbench

    def ask(method: str, path: str, **request: Any) -> Any:
        return client.request(method, path, **request).raise_for_status().json()

    def wait_for(analysis: str) -> None:
        while (status := ask("GET", f"{analysis}/status"))["job"]:
            time.sleep(0.1)
        if status["outcome"]["is_failure"]:
            raise SystemExit(status["outcome"]["lines"])

    def upload(texts: list[str]) -> None:
        content = write_texts(folder / "in.csv", texts).read_bytes()
        sent = ask("POST", "uploads?name=in.csv&kind=reviews", content=content)["upload"]
        name = ask("POST", f"uploads/{sent}/add", json={"name": uuid.uuid4().hex})["analysis"]
        wait_for(f"analyses/{name}")
        ask("POST", f"analyses/{name}/codebook/propose", json={"kind": "codebook"})
        wait_for(f"analyses/{name}")

    (folder / "workbench").mkdir()
    bench = Workbench(folder / "workbench")
    running = threading.Thread(target=bench.run)
    running.start()
    try:
        with httpx.Client(base_url=f"{bench.address}api/", timeout=600) as client:
            yield {"found": upload}
    finally:
        bench.stop()
        running.join()


@contextmanager
def spark(folder: Path) -> Iterator[Jobs]:
    import pyarrow as pa
    from pyspark.sql import SparkSession

    with_results = runpy.run_path(str(Path(__file__).parents[1] / "examples/spark_reviews.py"))["with_results"]
    local = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1", "spark.ui.enabled": "false"}
    local["spark.ui.showConsoleProgress"] = "false"
    pipe = _pipeline(int8=True)

    def analyse(feature: str, texts: list[str]) -> None:
        frame = session.createDataFrame(pa.table({"text": texts})).repartition(session.sparkContext.defaultParallelism)
        with_results(frame, "text", pipe, **FEATURES[feature]).write.mode("overwrite").parquet(str(folder / "spark"))

    with SparkSession.builder.master("local[*]").config(map=local).getOrCreate() as session:
        yield {feature: partial(analyse, feature) for feature in FEATURES}


INTERFACES = {
    "command": command,  # first, while this process is small
    "float32": partial(pipeline, int8=False),
    "int8": partial(pipeline, int8=True),
    "analyse": analysis,
    "server": server,
    "workbench": workbench,
    "spark": spark,
}


def workloads(source: Path, many: int) -> dict[str, list[str]]:
    with source.open(newline="", encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    parts = dict.fromkeys(part for text in texts for part in re.split(r"(?<=[.!?])\s+", text) if 20 <= len(part) <= 80)
    short = list(islice((f"{part} {turn or ''}".strip() for turn in count() for part in parts), max(many, 100)))
    return {"100 short": short[:100], "100 long": texts[:100], f"{many:,} short": short}


def measure(job: Callable[[list[str]], Any], feature: str, loads: dict[str, list[str]]) -> str:
    """The first run warms up. Explanations are for looking at single texts, so they get only the short ones."""
    job(loads["100 short"][: 2 if feature == "explain" else 100])
    figures, outcomes = [], []
    for name, texts in islice(loads.items(), 1 if feature == "explain" else None):
        taken = seconds(lambda texts=texts: outcomes.append(job(texts)))
        outcome = outcomes.pop()
        memory = f" in {outcome.megabytes:,.0f} MB" if isinstance(outcome, Usage) else ""
        figures.append(f"{name} {taken:.2f} s{memory}")
    return "; ".join(figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path, help="with a column `text`")
    parser.add_argument("--many", type=int, default=100_000)
    parser.add_argument("--only", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--features", nargs="+", choices=[*FEATURES, "found"], default=[*FEATURES, "found"])
    args = parser.parse_args()
    loads = workloads(args.source, args.many)
    with tempfile.TemporaryDirectory() as folder:
        for name in (name for name in args.only if name != "spark" or find_spec("pyspark")):
            with INTERFACES[name](Path(folder)) as jobs:
                for feature in filter(jobs.__contains__, args.features):
                    print(f"{name}, {feature}: {measure(jobs[feature], feature, loads)}", flush=True)


if __name__ == "__main__":
    main()
