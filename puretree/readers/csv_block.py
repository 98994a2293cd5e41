"""`Block`: records of one width, held so that a column is quick to take."""

from collections.abc import Iterable

from puretree.readers.csv_records import Record


class Block:
    def __init__(self, width: int, records: Iterable[Record]) -> None:
        self.lines: list[int] = []
        self._cells: list[str] = []
        self._width = width
        self.add(records)

    def add(self, records: Iterable[Record]) -> int:
        """Take more records, and say how many there were."""
        before = len(self.lines)
        # Equal cells become one object. Then a column fits the processor's cache, and a table far less memory.
        first: dict[str, str] = {}
        for line, cells in records:
            self.lines.append(line)
            self._cells += map(first.setdefault, cells, cells)
        return len(self.lines) - before

    def column(self, at: int) -> list[str]:
        return self._cells[at :: self._width]
