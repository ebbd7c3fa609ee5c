"""ClickHouse's CSV and TSV formats through chdb, with its string functions for nested values."""

from typing import Any

import pyarrow
from chdb.session import Session

from compare.peers import UnsupportedError
from compare.table import NULL, Field, Table, separator

TYPES = {
    "boolean": "Bool",
    "smallint": "Int16",
    "int": "Int32",
    "bigint": "Int64",
    "double": "Float64",
    "decimal(15,2)": "Decimal(15, 2)",
    "string": "String",
    "date": "Date32",
    "timestamp": "DateTime64(6, 'UTC')",
}


def quoted(text: object) -> str:
    return "'" + str(text).replace("\\", "\\\\").replace("'", "\\'") + "'"


def text_type(column: Field) -> str:
    name = TYPES.get(column.kind, "String")
    return f"Nullable({name})" if column.nullable else name


def split(text: str, field: Field, depth: int) -> str:
    if not field.members:
        return text if field.kind == "string" else f"to{TYPES[field.kind]}OrNull({text})"
    parts = f"splitByChar('{separator(depth)}', {text})"
    if field.kind == "struct":
        members = (split(f"{parts}[{i}]", m, depth + 1) for i, m in enumerate(field.members, 1))
        return f"tuple({', '.join(members)})"
    item = split(f"x{depth}", field.members[0], depth + 1)
    return f"arrayMap(x{depth} -> {item}, if(empty({text}), [], {parts}))"


def join(value: str, field: Field, depth: int) -> str:
    if not field.members:
        return f"ifNull(toString({value}), {quoted(NULL)})"
    if field.kind == "struct":
        parts = (join(f"{value}.{i}", m, depth + 1) for i, m in enumerate(field.members, 1))
        return "concat(" + f", '{separator(depth)}', ".join(parts) + ")"
    item = join(f"x{depth}", field.members[0], depth + 1)
    return f"arrayStringConcat(arrayMap(x{depth} -> {item}, {value}), '{separator(depth)}')"


def escape(text: str) -> str:
    """ClickHouse's own TSV spells a tab as a backslash and `t`, which Hive reads as `t`."""
    for special in ("\\", "\t"):
        escaped = "\\" + special
        text = f"replaceAll({text}, {quoted(special)}, {quoted(escaped)})"
    return text


class Peer:
    def __init__(self, table: Table, threads: int) -> None:
        if table.escaped and table.nested:
            raise UnsupportedError("cannot split strings at unescaped separators only")
        self.table = table
        self.session = Session()
        settings = {
            "max_threads": threads,
            "max_parsing_threads": threads,
            "max_insert_threads": 1,  # More would shuffle the rows.
            "input_format_parallel_parsing": int(threads > 1),
            "output_format_parallel_formatting": int(threads > 1),
            "min_insert_block_size_rows": 0,
            "min_insert_block_size_bytes": 0,
            "storage_file_read_method": "mmap",
            "precise_float_parsing": 1,
            "date_time_input_format": "basic",
            "format_csv_delimiter": table.separator,
            "format_csv_allow_double_quotes": 0,
            "input_format_csv_detect_header": 0,
            "input_format_tsv_detect_header": 0,
            "input_format_csv_trim_whitespaces": 0,
            "input_format_csv_allow_variable_number_of_columns": int(table.short_rows),
            "input_format_defaults_for_omitted_fields": 0,
            "input_format_null_as_default": 0,
            "format_custom_field_delimiter": table.separator,
            "format_custom_escaping_rule": "Raw",
            "output_format_arrow_compression_method": "none",
            "engine_file_truncate_on_insert": 1,
        }
        self.session.query("SET " + ", ".join(f"{k} = {quoted(v)}" for k, v in settings.items()))

    def read(self) -> None:
        table = self.table
        types = ", ".join(f"{column.name} {text_type(column)}" for column in table.columns)
        values = ", ".join(
            f"{split(c.name, c, 1) if c.members else c.name} AS {c.name}_" for c in table.columns
        )
        text_format = "TSV" if table.separator == "\t" else "CSV"
        file = f"file({quoted(table.path)}, {text_format}, {quoted(types)})"
        self.session.query(f"CREATE TABLE rows ENGINE = Memory AS SELECT {values} FROM {file}")

    def forget(self) -> None:
        self.session.query("DROP TABLE rows SYNC")

    def to_arrow(self) -> Any:
        stream = self.session.query("SELECT * FROM rows SETTINGS max_threads = 1", "ArrowStream")
        return pyarrow.ipc.open_stream(stream.bytes()).read_all()

    def write(self, path: str) -> None:
        table = self.table
        texts = [join(f"{c.name}_", c, 1) if c.members else f"{c.name}_" for c in table.columns]
        if table.escaped:
            pairs = zip(texts, table.columns, strict=True)
            texts = [escape(text) if column.kind == "string" else text for text, column in pairs]
        text_format = "TSVRaw" if table.separator == "\t" else "CustomSeparated"
        # One thread reads the table, to keep the rows in order; the others format them.
        self.session.query(
            f"INSERT INTO FUNCTION file({quoted(path)}, {text_format})"
            f" SELECT * FROM (SELECT {', '.join(texts)} FROM rows SETTINGS max_threads = 1)"
        )
