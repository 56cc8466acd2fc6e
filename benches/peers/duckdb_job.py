"""DuckDB's version of each job. Usage: duckdb_job.py JOB INPUT OUTPUT [MEMORY_LIMIT]."""

import sys

import duckdb


def table(columns: str, delimiter: str = "\t", source: str = "$source") -> str:
    return f"""read_csv({source}, columns = {{{columns}}}, header = false, auto_detect = false,
        delim = '{delimiter}', quote = '', escape = '', max_line_size = $longest)"""


LINES = table("line: 'VARCHAR'")
PAIRS = table("a: 'INTEGER', b: 'INTEGER'", " ")
DOCUMENTS = table("id: 'UINTEGER', line: 'VARCHAR'")
USERS, ORDERS = (
    table("id: 'VARCHAR', line: 'VARCHAR'", source=f"replace($source, '*', '{name}')")
    for name in ("users", "orders")
)
SORT = f"SELECT line FROM {LINES} ORDER BY line"

QUERIES = {
    "wordcount": f"""SELECT word, count(*)
        FROM (SELECT unnest(string_split(line, ' ')) AS word FROM {LINES})
        GROUP BY word ORDER BY word""",
    "sort": SORT,
    "terasort": SORT,
    "join": f"""SELECT id, '[' || users.line || ',' || orders.line || ']'
        FROM {USERS} users JOIN {ORDERS} orders USING (id) ORDER BY id, orders.line""",
    "secondarysort": f"""WITH pairs AS MATERIALIZED (FROM {PAIRS})
        SELECT coalesce(a || '\t' || b, repeat('-', 48))
        FROM (FROM pairs UNION ALL SELECT DISTINCT a, NULL FROM pairs)
        ORDER BY a, b NULLS FIRST""",
    "index": f"""SELECT word, array_to_string(list_sort(list_distinct(list(id))), ',')
        FROM (SELECT id, unnest(string_split(line, ' ')) AS word FROM {DOCUMENTS})
        GROUP BY word ORDER BY word""",
}


def main(job: str, source: str, output: str, memory_limit: str = "") -> None:
    connection = duckdb.connect()
    connection.execute("SET preserve_insertion_order = false")
    if memory_limit:
        connection.execute("SET memory_limit = ?", [memory_limit])
    # The default, except for the long lines: buffers grow with it.
    longest = 11_000_000 if "long-" in source else 2_000_000
    connection.execute(
        f"""COPY ({QUERIES[job]}) TO $output
        (FORMAT csv, HEADER false, DELIMITER '\t', QUOTE '', ESCAPE '')""",
        {"source": source, "output": output, "longest": longest},
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
