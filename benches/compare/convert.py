"""Times converting flat text tables to one Parquet file, beside DuckDB and Polars."""

import argparse
import importlib
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from compare.table import Table


def with_command(table: Table, output: Path, options: argparse.Namespace) -> None:
    flags = ["-o", output, "--threads", str(options.threads), "--compression", options.codec]
    command = [options.ours, "convert", table.folder / "table.sql", table.path, *flags]
    subprocess.run([str(part) for part in command], check=True, capture_output=True)


def with_duckdb(table: Table, output: Path, options: argparse.Namespace) -> None:
    peer = importlib.import_module("compare.peers.duckdb").Peer(table, options.threads)
    peer.text().write_parquet(str(output), compression=options.codec)


def with_polars(table: Table, output: Path, options: argparse.Namespace) -> None:
    peer = importlib.import_module("compare.peers.polars").Peer(table, options.threads)
    peer.text().sink_parquet(output, compression=options.codec)


ENGINES: dict[str, Callable[[Table, Path, argparse.Namespace], None]] = {
    "hive-serde": with_command,
    "DuckDB": with_duckdb,
    "Polars": with_polars,
}


def compare(table: Table, folder: Path, options: argparse.Namespace) -> str:
    seconds = dict.fromkeys(ENGINES, float("inf"))
    outputs = {name: folder / f"{name}.parquet" for name in ENGINES}
    for _ in range(options.passes):
        for name, convert in ENGINES.items():
            outputs[name].unlink(missing_ok=True)
            start = time.perf_counter()
            convert(table, outputs[name], options)
            seconds[name] = min(seconds[name], time.perf_counter() - start)
    read = importlib.import_module("polars").read_parquet
    if not read(outputs["hive-serde"]).equals(read(outputs["DuckDB"])):
        raise RuntimeError(f"{table.name}: our file and DuckDB's hold different values")
    cells = [
        f"{table.megabytes / seconds[name]:.0f} ({outputs[name].stat().st_size / 1e6:.0f} MB)"
        for name in ENGINES
    ]
    lead = min(seconds["DuckDB"], seconds["Polars"]) / seconds["hive-serde"]
    return f"| {table.name} | {' | '.join(cells)} | {lead:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="as `generate` prints them")
    parser.add_argument("--ours", required=True, help="the hive-serde command")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--codec", choices=["snappy", "zstd"], default="snappy")
    parser.add_argument("--passes", type=int, default=3)
    options = parser.parse_args()
    os.environ["POLARS_MAX_THREADS"] = str(options.threads)
    # So that no library starts more threads than it is given cores.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])
    print(f"| MB/s of text (file size) | {' | '.join(ENGINES)} | Lead |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for path in options.folders:
            print(compare(Table(path), Path(folder), options), flush=True)


if __name__ == "__main__":
    main()
