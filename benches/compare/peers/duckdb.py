"""DuckDB's CSV reader and writer, with its string functions for nested values."""

from typing import Any

import duckdb

from compare.peers import UnsupportedError
from compare.table import NULL, Field, Table, separator


def split(text: str, field: Field, depth: int) -> str:
    if not field.members:
        return text if field.kind == "string" else f"try_cast({text} AS {field.kind})"
    parts = f"string_split({text}, '{separator(depth)}')"
    if field.kind == "struct":
        members = (
            f"'{member.name}': {split(f'{parts}[{i}]', member, depth + 1)}"
            for i, member in enumerate(field.members, 1)
        )
        return "{" + ", ".join(members) + "}"
    item = split(f"x{depth}", field.members[0], depth + 1)
    items = f"list_transform({parts}, lambda x{depth}: {item})"
    return f"coalesce({items}, [])"  # DuckDB reads an empty field as NULL.


def join(value: str, field: Field, depth: int) -> str:
    if not field.members:
        return f"coalesce({value}::VARCHAR, '{NULL}')"
    if field.kind == "struct":
        parts = (join(f"{value}.{member.name}", member, depth + 1) for member in field.members)
        return "concat(" + f", '{separator(depth)}', ".join(parts) + ")"
    item = join(f"x{depth}", field.members[0], depth + 1)
    items = f"list_transform({value}, lambda x{depth}: {item})"
    return f"array_to_string({items}, '{separator(depth)}')"


class Peer:
    def __init__(self, table: Table, threads: int) -> None:
        if table.escaped and table.nested:
            raise UnsupportedError("cannot split strings at unescaped separators only")
        self.table = table
        offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        self.database = duckdb.connect(config={"threads": threads, **offline})
        self.database.execute("SET enable_progress_bar = false")

    def read(self) -> None:
        self.text().create("rows")

    def text(self) -> Any:
        table = self.table
        values = [
            f"{split(c.name, c, 1)} AS {c.name}" if c.members else c.name for c in table.columns
        ]
        return self.database.read_csv(
            str(table.path),
            auto_detect=False,
            header=False,
            columns={c.name: "VARCHAR" if c.members else c.kind for c in table.columns},
            delimiter=table.separator,
            quotechar="",
            escapechar="\\" if table.escaped else "",
            strict_mode=not table.escaped,
            na_values="" if table.nested else NULL,
            null_padding=table.short_rows,
        ).select(", ".join(values))

    def forget(self) -> None:
        self.database.execute("DROP TABLE rows")

    def to_arrow(self) -> Any:
        return self.database.table("rows").to_arrow_table()

    def write(self, path: str) -> None:
        if self.table.escaped:
            raise UnsupportedError("writes no escapes outside quotes")
        texts = [join(c.name, c, 1) if c.members else c.name for c in self.table.columns]
        self.database.table("rows").select(", ".join(texts)).write_csv(
            path,
            header=False,
            sep=self.table.separator,
            quotechar="",
            escapechar="",
            na_rep=NULL,
            use_tmp_file=False,
        )
