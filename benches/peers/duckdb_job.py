"""DuckDB's word count or sort. Usage: duckdb_job.py wordcount|sort INPUT OUTPUT [MEMORY_LIMIT]."""

import sys

import duckdb

LINES = """read_csv($source, columns = {'line': 'VARCHAR'}, header = false, auto_detect = false,
    delim = '\t', quote = '', escape = '')"""

QUERIES = {
    "wordcount": f"""SELECT word, count(*)
        FROM (SELECT unnest(string_split(line, ' ')) AS word FROM {LINES})
        GROUP BY word ORDER BY word""",
    "sort": f"SELECT line FROM {LINES} ORDER BY line",
}


def main(job: str, source: str, output: str, memory_limit: str = "") -> None:
    connection = duckdb.connect()
    connection.execute("SET preserve_insertion_order = false")
    if memory_limit:
        connection.execute("SET memory_limit = ?", [memory_limit])
    connection.execute(
        f"""COPY ({QUERIES[job]}) TO $output
        (FORMAT csv, HEADER false, DELIMITER '\t', QUOTE '', ESCAPE '')""",
        {"source": source, "output": output},
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
