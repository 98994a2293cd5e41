"""`to_sql`: one expression over a table's columns."""

from collections.abc import Iterable, Iterator

from puretree.base.options import one_of
from puretree.base.scalars import Value
from puretree.formats.code.lowering import Condition, Decision, ExportError, Outcome, Program, double, lower
from puretree.formats.code.sql_dialects import DIALECTS, Dialect
from puretree.model.answers import TIE
from puretree.model.tree import Tree

MOST_NESTED_CASES = 8  # SQLite parses 18, and the query around this one needs some.
_BLEND = -1


def to_sql(tree: Tree, dialect: str = "sqlite") -> str:
    """Return an expression that gives the prediction, for "sqlite", "duckdb" or "postgresql".

    >>> from puretree import Leaf, Split, Threshold
    >>> print(to_sql(Tree(Split(Threshold("age", 30), (Leaf("no"), Leaf("yes")), missing=1))))
    CASE
      WHEN `age` <= 30 THEN 'no'
      ELSE 'yes'
    END
    """
    one_of(*DIALECTS)("dialect", dialect)
    writer = _Writer(lower(tree), DIALECTS[dialect])
    sql = writer.nested(0, 0)
    if any(isinstance(step, Decision) and step.blend for step in writer.steps):
        sql = f"COALESCE({sql}, (\n{writer.blended()}\n))"
    if len(sql.encode()) > writer.dialect.most_bytes:
        raise ExportError(f"{writer.dialect.title} takes statements of at most {writer.dialect.most_bytes:,} bytes")
    return sql


class _Writer:
    def __init__(self, program: Program, dialect: Dialect) -> None:
        self.tree, self.steps, self.dialect = program.tree, program.steps, dialect
        dialect.check_names(self.tree.tested, [feature.name for feature in self.tree.features])
        self.sizes = [1] * len(self.steps)
        for number in range(len(self.steps) - 1, 0, -1):
            self.sizes[self.tree.outline.parents[number]] += self.sizes[number]
        # A CASE has one type, so one float among the predictions makes floats of all.
        self.floats = not self.tree.classes or float in map(type, self.tree.classes)

    def label(self, value: Value) -> str:
        return self.dialect.literal(double(value, self.dialect.title) if self.floats else value)

    def condition(self, condition: Condition) -> str:
        name, operator, operands, missing = condition
        cell, values = self.dialect.name(name), ", ".join(map(self.dialect.operand, operands))
        holds = self.tree.tested[name].holds
        nan = self.dialect.is_nan(cell, bool(holds)) if holds in ("numbers", None) else None
        if len(operands) == 1:
            test = f"{cell} {({'in': '=', 'not in': '<>'}).get(operator, operator)} {values}"
        else:
            test = f"{cell} {operator.upper()} ({values})" if operands else f"{cell} IS NOT NULL"
        takes_nan = operator in (">", "not in", "any")
        if not missing:
            return f"{test} AND NOT {nan}" if nan and takes_nan else test
        ways = [*[test] * (operator != "none"), f"{cell} IS NULL", *([nan] if nan and not takes_nan else [])]
        return f"({' OR '.join(ways)})" if len(ways) > 1 else ways[0]

    def _branches(self, step: Decision) -> list[tuple[Condition, int]]:
        return [(Condition(step.feature, "none", (), True), _BLEND)] * bool(step.blend) + list(step.branches)

    def _result(self, number: int) -> str | None:
        """Return the value of a leaf, or NULL for a blended row, which `blended` then answers."""
        if number == _BLEND:
            return "NULL"
        step = self.steps[number]
        return self.label(step.prediction) if isinstance(step, Outcome) else None

    def nested(self, number: int, depth: int) -> str:
        step = self.steps[number]
        if (result := self._result(number)) is not None or isinstance(step, Outcome):
            return result or ""
        if depth == MOST_NESTED_CASES:
            *earlier, (_, last) = self._flat(number)
        else:
            *earlier, (_, last) = [
                (self.condition(c), self.nested(child, depth + 1)) for c, child in self._branches(step)
            ]
        indent = "\n" + "  " * (depth + 1)
        whens = "".join(f"{indent}WHEN {test} THEN {result}" for test, result in earlier)
        return f"CASE{whens}{indent}ELSE {last}{indent[:-2]}END" if earlier else last

    def _flat(self, start: int) -> Iterator[tuple[str, str]]:
        """Yield a WHEN for each leaf. A split's largest child goes last and needs no test, so each has few terms."""
        pending: list[tuple[int, tuple[str, ...]]] = [(start, ())]
        while pending:
            number, terms = pending.pop()
            step = self.steps[number]
            if (result := self._result(number)) is not None or isinstance(step, Outcome):
                yield " AND ".join(terms), result or ""
                continue
            *earlier, (_, largest) = sorted(
                self._branches(step), key=lambda pair: pair[1] != _BLEND and self.sizes[pair[1]]
            )
            pending.append((largest, terms))
            pending += [(child, (*terms, self.condition(condition))) for condition, child in reversed(earlier)]

    def blended(self) -> str:
        """Return a query that follows a row down every branch that it takes, and adds up the leaves."""
        own = "pt_"  # The query's own names must hide no column.
        while any(name.lower().startswith(own) for name in self.tree.tested):
            own += "_"
        real = self.dialect.double
        one, routes, edges, leaves = real(1.0), [], [], []
        for number, step in enumerate(self.steps):
            if isinstance(step, Outcome):
                shares = step.probabilities or [(0, double(step.prediction, self.dialect.title))]
                leaves += [f"{number}, {position}, {real(share)}" for position, share in shares]
                continue
            # A way is a child's number, or below zero a blend of all children.
            ways = [(condition, -1 - number if child == _BLEND else child) for condition, child in self._branches(step)]
            whens = "".join(f" WHEN {self.condition(condition)} THEN {way}" for condition, way in ways[:-1])
            routes.append(
                f"WHEN {number} THEN " + (f"CASE{whens} ELSE {ways[-1][1]} END" if whens else str(ways[0][1]))
            )
            edges += [f"{child}, {child}, {one}" for _, child in step.branches]
            edges += [f"{-1 - number}, {child}, {real(share)}" for child, share in step.blend]
        return "\n".join(
            [
                f"WITH RECURSIVE {own}edges({own}way, {own}child, {own}factor) AS (VALUES {_rows(edges)}),",
                f"{own}leaves({own}leaf, {own}class, {own}amount) AS (VALUES {_rows(leaves)}),",
                f"{own}walk({own}node, {own}share) AS (SELECT 0, {one} UNION ALL",
                f"  SELECT {own}child, {own}share * {own}factor FROM {own}walk, {own}edges",
                f"  WHERE {own}way = CASE {own}node",
                *(f"    {route}" for route in routes),
                "  END),",
                f"{own}parts AS (SELECT {own}leaf, {own}class, {own}share * {own}amount AS {own}part",
                f"  FROM {own}walk JOIN {own}leaves ON {own}leaf = {own}node)" + self._answer(own),
            ]
        )

    def _answer(self, own: str) -> str:
        if not self.tree.classes:  # Added one at a time, since SUM promises no order and so no last bit.
            return (
                f",\n{own}ranked AS (SELECT ROW_NUMBER() OVER (ORDER BY {own}leaf) AS {own}rank,\n"
                f"  {own}part FROM {own}parts),\n"
                f"{own}sums({own}count, {own}total) AS (SELECT 0, {self.dialect.double(0.0)} UNION ALL\n"
                f"  SELECT {own}count + 1, {own}total + {own}part\n"
                f"  FROM {own}sums JOIN {own}ranked ON {own}rank = {own}count + 1)\n"
                f"SELECT {own}total FROM {own}sums ORDER BY {own}count DESC LIMIT 1"
            )
        labels = " ".join(f"WHEN {at} THEN {self.label(label)}" for at, label in enumerate(self.tree.classes))
        return (
            f"\nSELECT CASE {own}class {labels} END FROM {own}parts GROUP BY {own}class\n"
            f"ORDER BY SUM({own}part) >= MAX(SUM({own}part)) OVER () - {TIE} DESC, {own}class LIMIT 1"
        )


def _rows(records: Iterable[str]) -> str:
    return ", ".join(f"({record})" for record in records)
