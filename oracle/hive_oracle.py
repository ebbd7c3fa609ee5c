"""Runs cases through the hive-oracle launcher."""

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Case = dict[str, Any]

ORACLE = Path(__file__).resolve().parent
TESTDATA = ORACLE.parent / "testdata"
REFERENCE = "4.1"
OLDER = ("2.3", "3.1")


def dump(cases: Iterable[Any]) -> str:
    """One compact JSON value a line, in ASCII."""
    return "".join(json.dumps(case, separators=(",", ":")) + "\n" for case in cases)


def parse(lines: str) -> list[Any]:
    """The inverse of `dump`."""
    return [json.loads(line) for line in lines.split("\n") if line]


def ask(hive: str, command: str, cases: list[Case], time_zone: str = "UTC") -> list[Case]:
    """The cases, each with that Hive's answer."""
    launch = [str(ORACLE / "hive-oracle"), "--hive", hive, "--time-zone", time_zone, command]
    done = subprocess.run(launch, input=dump(cases), stdout=subprocess.PIPE, text=True, check=True)
    return parse(done.stdout)
