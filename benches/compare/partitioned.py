"""Times reading a warm table of 10,000 small files in 1,000 partitions into memory.

Listing is timed too. Every engine is told the schema, and all must return the same rows.
"""

import argparse
import datetime
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

DAYS, REGIONS, FILES = 100, 10, 10
COLUMNS = {"id": "BIGINT", "name": "STRING", "price": "DOUBLE", "quantity": "INT", "due": "DATE"}
KEYS = {"day": "DATE", "region": "INT"}
DDL = (
    f"CREATE TABLE t ({', '.join(map(' '.join, COLUMNS.items()))}) "
    f"PARTITIONED BY ({', '.join(map(' '.join, KEYS.items()))}) "
    "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
)
TARGET = 2.0


def generate(folder: Path, rows: int) -> None:
    numbers = random.Random(1)
    days = [datetime.date(2024, 1, 1) + datetime.timedelta(day) for day in range(DAYS)]
    for file in range(DAYS * REGIONS * FILES):
        day, region = divmod(file // FILES, REGIONS)
        partition = folder / f"day={days[day]}" / f"region={region}"
        partition.mkdir(parents=True, exist_ok=True)
        lines = (
            f"{file * rows + row},customer {numbers.randrange(10**6)},"
            f"{numbers.randrange(10**6) / 100},{numbers.randrange(100)},{numbers.choice(days)}\n"
            for row in range(rows)
        )
        (partition / f"part-{file % FILES:05}.csv").write_text("".join(lines))


def best_of(passes: int, read: Callable[[], Any]) -> tuple[float, Any]:
    """The best time, and the last result. Freeing a result is not timed."""
    times, result = [], None
    for _ in range(passes):
        result = None
        start = time.perf_counter()
        result = read()
        times.append(time.perf_counter() - start)
    return min(times), result


def time_ours(arguments: argparse.Namespace, folder: Path) -> tuple[float, Any]:
    import pyarrow.ipc

    output = folder.with_suffix(".arrow")
    counts = [str(arguments.threads), str(arguments.passes)]
    seconds = subprocess.check_output([arguments.ours, "scan-folder", DDL, folder, *counts, output])
    return float(seconds), pyarrow.ipc.open_file(output).read_all()


def time_duckdb(arguments: argparse.Namespace, folder: Path) -> tuple[float, Any]:
    import duckdb

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    database = duckdb.connect(config={"threads": arguments.threads, **offline})
    database.execute("SET enable_progress_bar = false")
    # It is fastest here when it gives each file to one thread.
    query = (
        "CREATE OR REPLACE TABLE rows AS FROM read_csv(?, auto_detect = false, header = false, "
        f"delim = ',', quote = '', columns = {COLUMNS}, hive_partitioning = true, "
        f"hive_types = {KEYS}, buffer_size = 65536, max_line_size = 1024, parallel = false)"
    )
    seconds, _ = best_of(arguments.passes, lambda: database.execute(query, [f"{folder}/*/*/*.csv"]))
    return seconds, database.table("rows").to_arrow_table()


def time_polars(arguments: argparse.Namespace, folder: Path) -> tuple[float, Any]:
    os.environ["POLARS_MAX_THREADS"] = str(arguments.threads)
    import polars as pl

    types = {"BIGINT": pl.Int64, "STRING": pl.String, "DOUBLE": pl.Float64}
    types |= {"INT": pl.Int32, "DATE": pl.Date}

    schema = {name: types[kind] for name, kind in COLUMNS.items()}
    path = pl.col("path")
    keys = [
        path.str.extract("day=([^/]*)").str.to_date("%Y-%m-%d").alias("day"),
        path.str.extract("region=([^/]*)").cast(pl.Int32).alias("region"),
    ]

    # Its CSV scan knows no partitions. Each path is parsed once, and its values are repeated.
    def read() -> Any:
        frame = pl.scan_csv(
            f"{folder}/*/*/*.csv",
            has_header=False,
            quote_char=None,
            schema=schema,
            include_file_paths="path",
        ).collect()
        files = frame.select(path.rle()).unnest("path").rename({"value": "path"})
        values = files.select(key.repeat_by("len").explode() for key in keys)
        return frame.drop("path").hstack(values)

    seconds, frame = best_of(arguments.passes, read)
    return seconds, frame.to_arrow()


def in_common_form(table: Any) -> Any:
    import polars as pl

    return pl.from_arrow(table).select(*COLUMNS, *KEYS).sort("id")


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/partitioned", description=__doc__)
    parser.add_argument("--ours", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rows", type=int, default=100, help="in each file")
    parser.add_argument("--passes", type=int, default=5, help="of which the best counts")
    arguments = parser.parse_args()
    engines = {"hive-serde": time_ours, "DuckDB": time_duckdb, "Polars": time_polars}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "table")
        generate(folder, arguments.rows)
        results = {name: run(arguments, folder) for name, run in engines.items()}
    ours, rows = results["hive-serde"][0], in_common_form(results["hive-serde"][1])
    for name, (seconds, table) in results.items():
        if len(rows) != DAYS * REGIONS * FILES * arguments.rows:
            sys.exit(f"hive-serde read {len(rows)} rows")
        if not in_common_form(table).equals(rows):
            sys.exit(f"{name} and hive-serde read different rows")
        print(f"{name:<12}{seconds * 1000:>8.0f} ms{seconds / ours:>7.1f}x")
    if min(results["DuckDB"][0], results["Polars"][0]) < TARGET * ours:
        sys.exit(f"hive-serde is not {TARGET:g} times as fast as the faster peer")


if __name__ == "__main__":
    main()
