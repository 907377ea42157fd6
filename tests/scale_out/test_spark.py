"""The recipe on a real local Spark. It needs Java and pyspark, and runs when ASPECT_SENTIMENT_SPARK_TESTS is set."""

import os
import runpy
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from transformers import pipeline

from aspect_sentiment.runtime.export import export_onnx
from support.checks import ROOT, assert_same, without_nulls
from support.tiny import THINGS, opinion_reviews

pytestmark = pytest.mark.skipif(
    not os.environ.get("ASPECT_SENTIMENT_SPARK_TESTS"), reason="ASPECT_SENTIMENT_SPARK_TESTS is not set"
)
RECIPE = str(ROOT / "examples/spark_reviews.py")
TEXTS = ["", None, *(row["text"] for row in opinion_reviews()[:40])]
TABLE = pa.table({"id": range(len(TEXTS)), "review": TEXTS})


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    settings = {
        "spark.master": "local[2]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.sql.execution.arrow.maxRecordsPerBatch": "2",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with SparkSession.builder.config(map=settings).getOrCreate() as session:
            yield session


class NotesItsLoading:
    """Unpickles as nothing of use, and leaves a line with the id of the process that did it."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return exec, (f"import os; open({str(self.path)!r}, 'a').write(f'{{os.getpid()}}\\n')", {})


def test_spark_agrees_with_one_process_and_loads_once_for_each_worker(spark, topical_pipe, tmp_path):
    export_onnx(topical_pipe.model, tmp_path / "onnx")
    pipe = pipeline("aspect-sentiment", model=str(tmp_path / "onnx"))
    pipe.witness = NotesItsLoading(tmp_path / "loads")
    arguments = {"topics": THINGS, "all_scores": True}
    frame = runpy.run_path(RECIPE)["with_results"](
        spark.createDataFrame(TABLE).repartition(8), "review", pipe, **arguments
    )
    rows = frame.toArrow().sort_by("id")
    assert rows["review"].to_pylist() == TEXTS
    assert_same(rows["results"].to_pylist(), pipe(TEXTS, **arguments))
    loads = (tmp_path / "loads").read_text().split()
    assert 1 <= len(loads) == len(set(loads)) <= 2


def test_the_script_writes_parquet(spark, trained, trained_pipe, tmp_path, monkeypatch):
    source, target = str(tmp_path / "reviews.parquet"), str(tmp_path / "results.parquet")
    pq.write_table(TABLE, source)
    monkeypatch.setattr(sys, "argv", [RECIPE, source, target, "--model", trained, "--column", "review"])
    runpy.run_path(RECIPE)["main"]()
    assert_same(without_nulls(pq.read_table(target).sort_by("id")["results"].to_pylist()), trained_pipe(TEXTS))
