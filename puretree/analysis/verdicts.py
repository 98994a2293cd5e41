"""`Verdict`: what a proof found, and how it prints."""

from collections.abc import Mapping

from attrs import field, frozen

from puretree.analysis.lines import wrapped
from puretree.base.pickles import new_fields_take_defaults
from puretree.base.scalars import Value
from puretree.base.wording import count_text, row_text, value_text

WIDEST_WHOLE_ROW = 160  # In a longer row the cells that matter would be lost among the rest.


@new_fields_take_defaults
@frozen
class Verdict:
    """True if the claim holds. If not, `counterexample` has one or two rows, and `outcomes` what they give.

    `tested` names the features that those rows meet a test on. Their other cells could be anything.
    """

    claim: str
    counterexample: tuple[dict[str, Value], ...] | None = field(default=None, hash=False)
    outcomes: tuple[Value, ...] = ()
    tested: frozenset[str] = field(default=frozenset(), repr=False, eq=False)

    @property
    def holds(self) -> bool:
        return self.counterexample is None

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        if self.counterexample is None:
            return wrapped(f"holds: {self.claim}")
        outcomes = list(map(value_text, self.outcomes))
        if len(self.counterexample) == 1:
            outcomes = [" against ".join(outcomes)]
        rows = [f"  {self._row_text(row)} -> {outcome}" for row, outcome in zip(self.counterexample, outcomes)]
        return "\n".join(map(wrapped, [f"refuted: it is not true that {self.claim}", *rows]))

    def _row_text(self, row: Mapping[str, Value]) -> str:
        shown = {name: cell for name, cell in row.items() if name in self.tested}
        if len(row_text(row)) <= WIDEST_WHOLE_ROW or len(shown) == len(row):
            return row_text(row)
        rest = count_text(len(row) - len(shown), "other feature")
        return f"{row_text(shown)}, and anything in {rest}" if shown else "any row"
