"""The project's speed targets, and the measurements of hive-serde alone that some of them need."""

import dataclasses
import json
import math
import subprocess
from collections.abc import Callable, Iterator
from statistics import geometric_mean

from compare.engines import OURS, EngineError, Runner, tool
from compare.results import Results, markdown_table

#: What was measured, the target, the figure, and whether it meets the target.
Row = tuple[str, str, str, bool]


def at_least(work: str, target: float, ratios: dict[str, float]) -> Iterator[Row]:
    """Holds the lowest of the ratios to the target."""
    if ratios:
        name = min(ratios, key=ratios.__getitem__)
        figure = f"{ratios[name]:.2f}x" + (f" ({name})" if name else "")
        yield work, f"{target:g}x", figure, ratios[name] >= target


def ratio(name: str, speed: float | None, base: float | None) -> dict[str, float]:
    return {name: speed / base} if speed and base else {}


def against_peers(results: Results) -> Iterator[Row]:
    for work, each, mean, nested in (("read", 3, 4.5, 7), ("write", 2.5, 3.5, 5)):
        flat = results.leads(work, nested=False)
        yield from at_least(f"Flat {work} over the fastest peer, lowest", each, flat)
        means = {"": geometric_mean(flat.values())} if flat else {}
        yield from at_least(f"Flat {work} over the fastest peer, geometric mean", mean, means)
        leads = results.leads(work, nested=True)
        yield from at_least(f"Nested {work} over the fastest peer, lowest", nested, leads)


def variants(results: Results) -> Iterator[Row]:
    speeds = {table.name: results.speed("read", table) for table in results.tables}
    ratios: dict[str, float] = {}
    for name, speed in speeds.items():
        if "-" in name:
            ratios |= ratio(name, speed, speeds.get(name.partition("-")[0]))
    yield from at_least("Escapes, CRLF or short rows over the clean read, lowest", 0.75, ratios)


def lineitem_speed(runner: Runner, results: Results, work: str, *flags: str) -> float | None:
    [table] = runner.tables(["lineitem"])
    label = " ".join([work, f"--threads={runner.threads}", *flags])
    results.record(label, table, OURS, runner.rust(work, table, *flags))
    return results.speed(label, table)


def two_cores(runner: Runner, results: Results) -> Iterator[Row]:
    for work in ("read", "write"):
        one, two = (
            lineitem_speed(dataclasses.replace(runner, threads=n), results, work) for n in (1, 2)
        )
        yield from at_least(f"lineitem {work}, two cores over one", 1.8, ratio("", two, one))


def avx2(runner: Runner, results: Results) -> Iterator[Row]:
    for table in results.tables:
        results.record("avx2", table, OURS, runner.rust("read", table, "--simd=avx2"))
    leads = {t.name: lead for t in results.tables if (lead := results.lead("avx2", t, "read"))}
    yield from at_least("Read held to AVX2 over the fastest peer, lowest", 2.5, leads)


def one_column(runner: Runner, results: Results) -> Iterator[Row]:
    full = lineitem_speed(runner, results, "read")
    ratios: dict[str, float] = {}
    for name in ("l_orderkey", "l_extendedprice", "l_comment"):
        ratios |= ratio(name, lineitem_speed(runner, results, "read", f"--columns={name}"), full)
    yield from at_least("One column of lineitem over all sixteen, lowest of three", 3, ratios)


def small_file(runner: Runner, results: Results) -> Iterator[Row]:
    runner = dataclasses.replace(runner, threads=1)
    [table] = runner.tables(["lineitem"])
    ours, peer = (runner.rust("read-small", table, f"--engine={e}") for e in (OURS, "arrow-csv"))
    results.failures += [f"100 rows: {o.reason}" for o in (ours, peer) if o.failed]
    if ours.seconds and peer.seconds:
        times = f"{ours.seconds * 1e6:.0f} µs against {peer.seconds * 1e6:.0f}"
        yield from at_least(
            "100 rows of lineitem over arrow-csv", 1, ratio(times, peer.seconds, ours.seconds)
        )


def stream(runner: Runner, results: Results) -> Iterator[Row]:
    """Pipes in lineitem forty times over: 4 GB at the default size."""
    repeats = 40
    [table] = runner.tables(["lineitem"])
    text = table.path.read_bytes()
    command = [str(tool()), "stream", str(table.folder), f"--threads={runner.threads}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin
        try:
            process.stdin.writelines([text] * repeats)
        except BrokenPipeError as error:
            raise EngineError("the streaming read stopped early") from error
        printed, _ = process.communicate()
    if process.returncode != 0 or json.loads(printed)["rows"] != text.count(b"\n") * repeats:
        results.failures.append("the streaming read did not return every row")
        return
    peak, limit = json.loads(printed)["peak_mebibytes"], 64 + 32 * runner.threads
    work = f"Peak memory of the process, {len(text) * repeats / 1e9:.1f} GB through a pipe"
    yield work, f"{limit} MiB", f"{math.ceil(peak)} MiB", peak <= limit


OF_OURS_ALONE: dict[str, Callable[[Runner, Results], Iterator[Row]]] = {
    "two-cores": two_cores,
    "avx2": avx2,
    "one-column": one_column,
    "small-file": small_file,
    "stream": stream,
}


def section(runner: Runner, results: Results, works: list[str]) -> str:
    """Runs the works that need no peer, and holds every figure of the run to its target."""
    rows = [*against_peers(results), *variants(results)] if runner.threads == 1 else []
    for work, measure in OF_OURS_ALONE.items():
        if work in works:
            rows += measure(runner, results)
    cells = [[work, target, figure, "yes" if met else "no"] for work, target, figure, met in rows]
    header = ["Work", "Target", "Measured", "Met"]
    return "### Targets\n\n" + markdown_table([header, *cells], len(header)) if rows else ""
