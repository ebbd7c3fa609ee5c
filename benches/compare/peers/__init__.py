"""The peers that Python can call. Each module has one `Peer`, and runs in its own process."""

from typing import Any, Protocol


class UnsupportedError(Exception):
    """The peer has no way to do this work on this table."""


class Peer(Protocol):
    """Made from a table and a thread count. It holds the rows that it last read."""

    def read(self) -> None:
        """Reads the whole file into the peer's own kind of table, in memory."""

    def forget(self) -> None:
        """Frees the rows, which is not timed."""

    def to_arrow(self) -> Any:
        """The rows as a `pyarrow.Table`, for their checksums."""

    def write(self, path: str) -> None:
        """Writes the rows as text that the table's definition reads."""
