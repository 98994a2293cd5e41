"""One tree as a CASE that gives a value for each leaf, and NULL for a row that is blended."""

from collections.abc import Callable, Iterator

from puretree.formats.code.lowering import Decision, Outcome, Program
from puretree.formats.code.sql.conditions import Conditions
from puretree.formats.code.sql.mixing import BLEND, ways

MOST_NESTED_CASES = 8  # SQLite parses 18, and the conditions and the query around this one need some.


class Cases:
    """`value` spells what a leaf gives, from its number and its outcome."""

    def __init__(self, program: Program, conditions: Conditions, value: Callable[[int, Outcome], str]) -> None:
        self._conditions = conditions
        self._splits: dict[int, Decision] = {}
        self._results, self._sizes = {BLEND: "NULL"}, {BLEND: 0}
        for number, step in reversed(list(enumerate(program.steps))):
            if isinstance(step, Outcome):
                self._results[number], self._sizes[number] = value(number, step), 1
                continue
            children = [child for _, child in ways(step)]
            result, *others = {self._results.get(child) for child in children}
            if result is not None and not others:  # All of its leaves say the same, so it need not be tested.
                self._results[number], self._sizes[number] = result, 1
            else:
                self._splits[number], self._sizes[number] = step, sum(self._sizes[child] for child in children)

    def tree(self, root: int) -> str:
        # A bare constant is not safe everywhere: a minus sign may start a comment, and ORDER BY 1 names a column.
        if root in self._results:
            return f"CASE WHEN 1 = 1 THEN {self._results[root]} END"
        return self._nested(root, 0)

    def _nested(self, number: int, depth: int) -> str:
        if number in self._results:
            return self._results[number]
        if depth == MOST_NESTED_CASES:
            *earlier, (_, last) = self._flat(number)
        else:
            *earlier, (_, last) = [
                (self._conditions.sql(condition), self._nested(child, depth + 1))
                for condition, child in ways(self._splits[number])
            ]
        indent, outer = "\n" + "  " * (depth + 1), "\n" + "  " * depth
        whens = "".join(f"{indent}WHEN {test} THEN {result}" for test, result in earlier)
        return f"CASE{whens}{indent}ELSE {last}{outer}END" if earlier else last

    def _flat(self, start: int) -> Iterator[tuple[str, str]]:
        """Yield a WHEN for each leaf. A split's largest child goes last and needs no test, so each has few terms."""
        pending: list[tuple[int, tuple[str, ...]]] = [(start, ())]
        while pending:
            number, terms = pending.pop()
            if number in self._results:
                yield " AND ".join(terms), self._results[number]
                continue
            *earlier, (_, largest) = sorted(ways(self._splits[number]), key=lambda way: self._sizes[way[1]])
            pending.append((largest, terms))
            pending += [(child, (*terms, self._conditions.sql(condition))) for condition, child in reversed(earlier)]
