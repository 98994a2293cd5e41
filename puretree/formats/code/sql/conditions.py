"""A condition in SQL, for a column whose type is not known: a database may have typed a file's cells in any way."""

import re
from collections import Counter
from collections.abc import Sequence

from puretree.base.scalars import Value
from puretree.formats.code.lowering import Condition
from puretree.formats.code.sql.dialects import Dialect
from puretree.model.features import Feature
from puretree.model.forest import Model

_NUMBER = re.compile(r"[+-]?(\d{1,18}(\.\d*)?|\.\d+)", re.ASCII)
_TRUTHS = dict.fromkeys(("true", "t", "yes", "y"), True) | dict.fromkeys(("false", "f", "no", "n"), False)


class Conditions:
    """Spells the conditions of one model."""

    def __init__(self, model: Model, dialect: Dialect) -> None:
        dialect.check_names(model.tested, [feature.name for feature in model.features])
        self._dialect, self._features = dialect, model.tested
        self._markers = ["", "?"]
        self._spellings = {name: _spellings(feature) for name, feature in model.tested.items()}

    def sql(self, condition: Condition) -> str:
        """Return what is true where a row meets the condition, and else false or NULL."""
        feature, column = self._features[condition.feature], self._dialect.name(condition.feature)
        if feature.is_number or (feature.values and not feature.is_text and not feature.is_boolean):
            return self._on_number(column, condition)
        return self._on_text(column, condition, feature)

    def _on_number(self, column: str, condition: Condition) -> str:
        dialect, operator = self._dialect, condition.operator
        cell = dialect.number(column, condition)
        operands = [dialect.operand(column, value, operator in ("<=", ">")) for value in condition.operands]
        # Each other way to be missing, and whether the comparison by itself lets it in.
        gaps = {dialect.is_nan(column): operator in (">", "not in", "any")}
        for marker in map(float, filter(_NUMBER.fullmatch, self._markers)):
            gaps[f"{cell} = {dialect.operand(column, marker, False)}"] = _lets_in(condition, marker)
        return _joined(cell, _comparison(cell, operator, operands), gaps, condition.missing)

    def _on_text(self, column: str, condition: Condition, feature: Feature) -> str:
        dialect, spellings = self._dialect, self._spellings[feature.name]
        cell = f"CAST({column} AS TEXT)"
        if not any(isinstance(value, str) and value != value.strip(" ") for value in feature.values):
            cell = f"trim({cell})"
        texts = [text for value in condition.operands for text in spellings[value]]
        is_negated = condition.operator in ("not in", "any")
        if condition.missing != is_negated:
            texts += [marker for marker in self._markers if marker not in feature.values and marker not in texts]
        operator = ("not in" if is_negated else "in") if texts else condition.operator
        nan = None if feature.is_text else dialect.is_float_nan(column)
        test = _comparison(cell, operator, list(map(dialect.literal, texts)))
        return _joined(column, test, {nan: is_negated} if nan else {}, condition.missing)


def _comparison(cell: str, operator: str, operands: Sequence[str]) -> str | None:
    if not operands:
        return f"{cell} IS NOT NULL" if operator == "any" else None
    if len(operands) > 1:
        return f"{cell} {operator.upper()} ({', '.join(operands)})"
    sign = {"in": "=", "not in": "<>"}.get(operator, operator)
    return f"{cell} {sign} {operands[0]}"


def _joined(cell: str, test: str | None, gaps: dict[str, bool], takes_missing: bool) -> str:
    tests = [test] if test else []
    if not takes_missing:
        return " AND ".join([*tests, *(f"NOT {gap}" for gap, is_let_in in gaps.items() if is_let_in)])
    return f"({' OR '.join([*tests, f'{cell} IS NULL', *(gap for gap, is_let_in in gaps.items() if not is_let_in)])})"


def _lets_in(condition: Condition, number: float) -> bool:
    if condition.operator in ("<=", ">"):
        return bool(number <= condition.operands[0]) == (condition.operator == "<=")
    return (number in condition.operands) == (condition.operator in ("in", "none"))


def _spellings(feature: Feature) -> dict[Value, list[str]]:
    """Return each value's own text and, if a database could have typed the column, the texts that it then gives."""
    texts = list(map(str, feature.values))
    if all(text.lower() in _TRUTHS for text in texts):
        others = [_as_boolean(_TRUTHS[text.lower()]) for text in texts]
    elif all(map(_NUMBER.fullmatch, texts)):
        others = list(map(_as_number, texts))
    else:
        others = [[] for _ in texts]
    claims = Counter(spelling for text, more in zip(texts, others) for spelling in {text, *more})
    return {
        value: [text, *(spelling for spelling in more if claims[spelling] == 1 and spelling != text)]
        for value, text, more in zip(feature.values, texts, others)
    }


def _as_boolean(truth: bool) -> list[str]:
    return [str(truth).lower(), str(truth), str(truth).upper(), str(int(truth)), str(float(truth))]


def _as_number(text: str) -> list[str]:
    """Return the texts of an integer column and of a float column.

    >>> _as_number("07"), _as_number("2.50")
    (['7', '7.0'], ['2.5'])
    """
    number = float(text) if "." in text else int(text)
    return [str(int(number)), f"{int(number)}.0"] if number == int(number) else [str(number)]
