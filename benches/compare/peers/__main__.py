"""Times one Python peer on one job, given as JSON, and prints the result as JSON."""

import importlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow

from compare.peers import Peer, UnsupportedError
from compare.table import Table


def best_seconds(
    job: dict[str, Any], work: Callable[[], None], before: Callable[[], None] = lambda: None
) -> float:
    passes: list[float] = []
    while len(passes) < job["passes"] and sum(passes) < job["seconds"]:
        before()
        start = time.perf_counter()
        work()
        passes.append(time.perf_counter() - start)
    return min(passes)


def checksums(job: dict[str, Any], rows: Any) -> Any:
    stream = pyarrow.BufferOutputStream()
    with pyarrow.ipc.new_stream(stream, rows.schema) as writer:
        writer.write_table(rows)
    command = [job["tool"], "checksum-arrow"]
    return json.loads(subprocess.check_output(command, input=memoryview(stream.getvalue())))


def measure(job: dict[str, Any], result: dict[str, Any]) -> None:
    module = importlib.import_module(f"compare.peers.{job['engine']}")
    peer: Peer = module.Peer(Table(Path(job["folder"])), job["threads"])
    peer.read()
    if "read" in job["works"]:
        seconds = best_seconds(job, peer.read, before=peer.forget)
        result["read"] = {"seconds": seconds, "checksums": checksums(job, peer.to_arrow())}
    if "write" in job["works"]:
        peer.write(job["output"])
        result["write"] = {"seconds": best_seconds(job, lambda: peer.write(os.devnull))}


def main() -> None:
    result: dict[str, Any] = {}
    try:
        measure(json.loads(sys.argv[1]), result)
    except UnsupportedError as reason:
        result["unsupported"] = str(reason)
    print(json.dumps(result))


main()
