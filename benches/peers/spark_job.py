"""Spark's word count or sort. Usage: spark-submit spark_job.py wordcount|sort INPUT OUTPUT_DIR."""

import sys

from pyspark.sql import SparkSession, functions


def main(job: str, source: str, output: str) -> None:
    spark = SparkSession.builder.getOrCreate()
    lines = spark.read.text(source, lineSep="\n")
    if job == "wordcount":
        words = lines.select(functions.explode(functions.split("value", " ")).alias("word"))
        counts = words.groupBy("word").count().sort("word")
        result = counts.select(functions.concat_ws("\t", "word", "count"))
    else:
        result = lines.sort("value")
    result.write.text(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
