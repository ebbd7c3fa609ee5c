"""pyarrow's CSV reader and writer."""

from typing import Any

import pyarrow as pa
from pyarrow import csv

from compare.peers import UnsupportedError
from compare.table import NULL, Table

TYPES = {
    "boolean": pa.bool_(),
    "smallint": pa.int16(),
    "int": pa.int32(),
    "bigint": pa.int64(),
    "double": pa.float64(),
    "decimal(15,2)": pa.decimal128(15, 2),
    "string": pa.string(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
}


class Peer:
    def __init__(self, table: Table, threads: int) -> None:
        if table.nested:
            raise UnsupportedError("has no nested types in CSV")
        if table.short_rows:
            raise UnsupportedError("can skip short rows but not pad them")
        pa.set_cpu_count(threads)
        self.table = table
        self.threads = threads
        self.rows: Any = None

    def read(self) -> None:
        table = self.table
        types = {column.name: TYPES[column.kind] for column in table.columns}
        with pa.memory_map(str(table.path)) as file:
            self.rows = csv.read_csv(
                file,
                csv.ReadOptions(use_threads=self.threads > 1, column_names=list(types)),
                csv.ParseOptions(
                    delimiter=table.separator,
                    quote_char=False,
                    double_quote=False,
                    escape_char=table.escaped and "\\",
                ),
                csv.ConvertOptions(
                    column_types=types,
                    null_values=[NULL] if table.has_null_markers else [],
                    strings_can_be_null=table.has_null_markers,
                ),
            )

    def forget(self) -> None:
        self.rows = None

    def to_arrow(self) -> Any:
        return self.rows

    def write(self, path: str) -> None:
        if self.table.escaped:
            raise UnsupportedError("writes no escapes")
        options = csv.WriteOptions(
            include_header=False,
            batch_size=8192,
            delimiter=self.table.separator,
            quoting_style="none",
            null_string=NULL,
        )
        csv.write_csv(self.rows, path, options)
