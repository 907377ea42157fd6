"""Analyse a Parquet table of reviews on Spark 4.0 or later. Every worker needs aspect-sentiment, but not the model.

spark-submit examples/spark_reviews.py reviews.parquet results.parquet [--model FOLDER] [--column text]
"""

import argparse
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType
from transformers import pipeline

from aspect_sentiment import fast_model, result_schema


def with_results(frame: DataFrame, column: str, pipe: Any, **arguments: Any) -> DataFrame:
    """`frame` with a column `results`, which holds what `pipe(text, **arguments)` gives for each row."""
    spark, schema = frame.sparkSession, result_schema(pipe, **arguments)
    shared = spark.sparkContext.broadcast(pipe)  # a worker unpacks it once, and keeps it from task to task
    field = schema.field("results")

    def analyse(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            results = shared.value(batch[column].to_pylist(), **arguments)
            yield batch.append_column(field, pa.array(results, field.type))

    added = spark.createDataFrame(schema.empty_table()).schema
    return frame.mapInArrow(analyse, StructType([*frame.schema, *added]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input")
    parser.add_argument("output")
    parser.add_argument("--model", help="A folder or a Hub id. By default `small` in int8.")
    parser.add_argument("--column", default="text")
    args = parser.parse_args()
    reviews = SparkSession.builder.getOrCreate().read.parquet(args.input)
    pipe = pipeline("aspect-sentiment", model=args.model or fast_model(), device="cpu")
    with_results(reviews, args.column, pipe).write.parquet(args.output)


if __name__ == "__main__":
    main()
