"""Polars' word count or sort. Usage: polars_job.py wordcount|sort INPUT OUTPUT."""

import sys

import polars as pl


def main(job: str, source: str, output: str) -> None:
    frame = pl.scan_lines(source, name="key")
    if job == "wordcount":
        words = frame.select(pl.col("key").str.split(" ")).explode("key")
        frame = words.group_by("key").len()
    # Sinking runs the streaming engine, which is the faster one on both jobs.
    frame.sort("key").sink_csv(output, include_header=False, separator="\t", quote_style="never")


if __name__ == "__main__":
    main(*sys.argv[1:])
