"""`Verdict`: the answer to a claim."""

from attrs import field, frozen

from puretree.model.text import row_text, value_text
from puretree.model.values import Value


@frozen
class Verdict:
    """True if the claim holds. If not, `counterexample` has one or two rows, and `outcomes` what they give."""

    claim: str
    counterexample: tuple[dict[str, Value], ...] | None = field(default=None, hash=False)
    outcomes: tuple[Value, ...] = ()

    @property
    def holds(self) -> bool:
        return self.counterexample is None

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        if self.counterexample is None:
            return f"holds: {self.claim}"
        outcomes = list(map(value_text, self.outcomes))
        if len(self.counterexample) == 1:
            outcomes = [" against ".join(outcomes)]
        lines = [f"  {row_text(row)} -> {outcome}" for row, outcome in zip(self.counterexample, outcomes)]
        return "\n".join([f"refuted: it is not true that {self.claim}", *lines])
