"""Polars' version of each job. Usage: polars_job.py JOB INPUT OUTPUT."""

import sys
from pathlib import Path
from typing import Any

import polars as pl

CODECS: dict[str, Any] = {".gz": "gzip", ".zst": "zstd"}


def table(source: str, separator: str = "\t", **schema: Any) -> pl.LazyFrame:
    return pl.scan_csv(
        source, has_header=False, separator=separator, quote_char=None, schema=schema
    )


def sort(source: str) -> pl.LazyFrame:
    return pl.scan_lines(source, name="line").sort("line")


def wordcount(source: str) -> pl.LazyFrame:
    words = pl.scan_lines(source, name="word").select(pl.col("word").str.split(" "))
    return words.explode("word").group_by("word").len().sort("word")


def join(source: str) -> pl.LazyFrame:
    users = table(source.replace("*", "users"), id=pl.String, name=pl.String)
    orders = table(source.replace("*", "orders"), id=pl.String, line=pl.String)
    rows = orders.join(users, on="id").sort("id", "line")
    return rows.select("id", pl.format("[{},{}]", "name", "line"))


def secondarysort(source: str) -> pl.LazyFrame:
    pairs = table(source, " ", a=pl.Int32, b=pl.Int32)
    rows = pl.concat([pairs, pairs.select("a").unique()], how="diagonal").sort("a", "b")
    return rows.select(pl.format("{}\t{}", "a", "b").fill_null("-" * 48))


def index(source: str) -> pl.LazyFrame:
    documents = table(source, id=pl.UInt32, word=pl.String)
    postings = documents.with_columns(pl.col("word").str.split(" ")).explode("word")
    lists = postings.group_by("word").agg(pl.col("id").unique().sort().cast(pl.String))
    return lists.with_columns(pl.col("id").list.join(",")).sort("word")


JOBS = {job.__name__: job for job in (sort, wordcount, join, secondarysort, index)}


def main(job: str, source: str, output: str) -> None:
    # Sinking runs the streaming engine, which is the faster one on word count and sort.
    JOBS[job.removeprefix("tera")](source).sink_csv(
        output,
        include_header=False,
        separator="\t",
        quote_style="never",
        compression=CODECS.get(Path(output).suffix, "uncompressed"),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
