"""Polars' CSV reader and writer, with its string functions for nested values."""

from typing import Any

import polars as pl

from compare.peers import UnsupportedError
from compare.table import NULL, Field, Table, separator

TYPES: dict[str, pl.DataType] = {
    "boolean": pl.Boolean(),
    "smallint": pl.Int16(),
    "int": pl.Int32(),
    "bigint": pl.Int64(),
    "double": pl.Float64(),
    "decimal(15,2)": pl.Decimal(15, 2),
    "string": pl.String(),
    "date": pl.Date(),
    "timestamp": pl.Datetime("us"),
}


def split(text: pl.Expr, field: Field, depth: int) -> pl.Expr:
    if not field.members:
        return text.cast(TYPES[field.kind], strict=False)
    if field.kind == "struct":
        parts = text.str.split_exact(separator(depth), len(field.members) - 1)
        members = [
            split(pl.field(f"field_{i}"), member, depth + 1)
            for i, member in enumerate(field.members)
        ]
        names = [member.name for member in field.members]
        return parts.struct.with_fields(members).struct.rename_fields(names)
    # Empty text is an empty collection, where `split` gives one empty item.
    items = text.replace("", None).str.split(separator(depth)).fill_null([])
    return items.list.eval(split(pl.element(), field.members[0], depth + 1))


def join(value: pl.Expr, field: Field, depth: int) -> pl.Expr:
    if not field.members:
        return value.cast(pl.String).fill_null(NULL)
    if field.kind == "struct":
        parts = [join(value.struct.field(m.name), m, depth + 1) for m in field.members]
        return pl.concat_str(parts, separator=separator(depth))
    items = value.list.eval(join(pl.element(), field.members[0], depth + 1))
    return items.list.join(separator(depth))


class Peer:
    def __init__(self, table: Table, threads: int) -> None:
        if table.escaped:
            raise UnsupportedError("has no escape character")
        if pl.thread_pool_size() != threads:
            raise RuntimeError("POLARS_MAX_THREADS must be the thread count")
        self.table = table
        self.nested = [column for column in table.columns if column.members]
        self.rows = pl.DataFrame()

    def read(self) -> None:
        self.rows = self.text().collect()

    def text(self) -> pl.LazyFrame:
        table = self.table
        text = pl.scan_csv(
            table.path,
            has_header=False,
            separator=table.separator,
            quote_char=None,
            null_values=NULL if table.has_null_markers else None,
            schema={c.name: TYPES.get(c.kind, pl.String()) for c in table.columns},
        )
        # Polars reads an empty field as NULL.
        values = [split(pl.col(c.name).fill_null(""), c, 1).alias(c.name) for c in self.nested]
        return text.with_columns(values)

    def forget(self) -> None:
        self.rows = pl.DataFrame()

    def to_arrow(self) -> Any:
        return self.rows.to_arrow()

    def write(self, path: str) -> None:
        texts = [join(pl.col(c.name), c, 1).alias(c.name) for c in self.nested]
        with open(path, "wb") as file:
            self.rows.lazy().with_columns(texts).sink_csv(
                file,
                include_header=False,
                separator=self.table.separator,
                quote_style="never",
                null_value=NULL,
                datetime_format="%Y-%m-%d %H:%M:%S%.6f",
            )
