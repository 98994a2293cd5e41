"""How each SQL engine spells names, texts and exact numbers, and what it cannot hold."""

from collections.abc import Iterable
from decimal import Decimal
from math import frexp

from puretree.base.errors import brief
from puretree.base.scalars import Value
from puretree.formats.code.lowering import ExportError, utf8


class Dialect:
    title = ""
    most_bytes = 1_000_000_000
    true, false = "TRUE", "FALSE"

    def name(self, column: str) -> str:
        if not utf8(column, self.title):
            raise ExportError(f"{self.title} has no column with an empty name; rename the feature")
        return '"' + column.replace('"', '""') + '"'

    def identity(self, column: str) -> bytes:
        """Return what the engine tells a column's name by."""
        return column.encode(errors="replace").lower()

    def check_names(self, tested: Iterable[str], every: Iterable[str]) -> None:
        owners: dict[bytes, list[str]] = {}
        for column in every:
            owners.setdefault(self.identity(column), []).append(column)
        for column in tested:
            if len(alike := owners[self.identity(column)]) > 1:
                raise ExportError(
                    f"{self.title} cannot tell the columns {alike[0]!r} and {alike[1]!r} apart; rename one"
                )

    def literal(self, value: Value) -> str:
        if isinstance(value, bool):
            return self.true if value else self.false
        if isinstance(value, str):
            utf8(value, self.title)
            return self.text(value)
        if isinstance(value, float):
            return self.double(value)
        if not -(2**63) < value < 2**63:
            raise ExportError(f"{self.title} cannot hold the integer {brief(value)} exactly, as it is past 2**63")
        return str(value)

    def operand(self, value: Value) -> str:
        """Write what a column is compared with, so that the answer is exact for integer and float columns alike."""
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
            return str(int(value))
        if type(value) is int and abs(value) < 2**63 and float(value) != value:
            raise ExportError(f"{self.title} would round the integer {value} to compare it with a float column")
        return self.literal(value)

    def text(self, value: str) -> str:
        return "'" + value.replace("'", "''") + "'"

    def double(self, value: float) -> str:
        raise NotImplementedError

    def is_nan(self, column: str, typed: bool) -> str | None:
        """Return the test for NaN, which sorts above all numbers, or None if the engine stores it as NULL.

        Unless the column is `typed` as numbers, the test must allow for any type.
        """
        return None


class Sqlite(Dialect):
    title = "SQLite"
    true, false = "1", "0"  # A column named "true" would hide the keyword.

    def name(self, column: str) -> str:
        utf8(column, self.title)
        return "`" + column.replace("`", "``") + "`"  # An unknown name in double quotes would pass for a string.

    def operand(self, value: Value) -> str:
        return self.literal(value) if isinstance(value, int) else super().operand(value)

    def double(self, value: float) -> str:
        """SQLite may read a decimal one bit off, so write arithmetic that is exact, or rounds just once."""
        numerator, denominator = value.as_integer_ratio()
        if abs(numerator) < 10**9 and denominator <= 16:
            return repr(value)
        sign, digits, exponent = Decimal(repr(value)).as_tuple()
        if len(digits) <= 15 and -15 <= int(exponent) < 0:
            return f"{'-' * sign}{''.join(map(str, digits))} / 1e{-int(exponent)}"
        fraction, power = frexp(value)
        parts, power = [f"CAST({int(fraction * 2**53)} AS REAL)"], power - 53
        while power:
            step = max(-62, min(62, power))
            parts.append(f"{'*' if step > 0 else '/'} {2 ** abs(step)}")
            power -= step
        return " ".join(parts)


class DuckDb(Dialect):
    title = "DuckDB"

    def double(self, value: float) -> str:
        return repr(value) if "e" in repr(value) else f"{value!r}e0"  # Without an exponent it is a DECIMAL.

    def operand(self, value: Value) -> str:
        if type(value) in (int, float) and 2**24 < abs(value) < 2**53:  # A FLOAT column would round an integer.
            return self.double(float(value))
        return super().operand(value)

    def is_nan(self, column: str, typed: bool) -> str:
        any_type = f"(typeof({column}) IN ('FLOAT', 'DOUBLE') AND {column}::text LIKE '%nan')"
        return f"isnan({column})" if typed else any_type


class PostgreSql(Dialect):
    title = "PostgreSQL"

    def identity(self, column: str) -> bytes:
        return column.encode(errors="replace")[:63].decode(errors="ignore").encode()

    def text(self, value: str) -> str:
        # A backslash in a plain string means different things under different server settings.
        return "E" + super().text(value.replace("\\", "\\\\")) if "\\" in value else super().text(value)

    def double(self, value: float) -> str:
        return f"{value!r}::float8"

    def is_nan(self, column: str, typed: bool) -> str:
        any_type = f"(pg_typeof({column})::text ~ 'real|double|numeric' AND {column}::text = 'NaN')"
        return f"{column} = 'NaN'::float8" if typed else any_type


DIALECTS = {"sqlite": Sqlite(), "duckdb": DuckDb(), "postgresql": PostgreSql()}
