"""`to_python`: a module with no imports."""

from puretree.formats.code.lowering import Condition, Decision, Outcome, Program, guarded, if_statements, lower
from puretree.model.answers import TIE
from puretree.model.tree import Tree

_CELLS = """
def _cells(row):
    cells = {}
    for name, holds in FEATURES.items():
        cell = row[name]
        cell = cell.item() if hasattr(cell, "item") else cell  # A NumPy float32 would round the thresholds.
        cells[name] = cell = cell if (cell == cell) is True else None  # Neither NaN nor the NA of pandas is.
        if cell is not None and holds and isinstance(cell, str) != (holds == "text"):
            raise TypeError(f"{name!r} holds {holds}, not {cell!r}")
    return cells
"""

_REACH = '''
def _reach(row):
    """Return the leaves that a row reaches, each with its share, and whether it was blended."""
    row, leaves, blended = _cells(row), [], False
    pending = [(0, 1.0)]
    while pending:
        number, share = pending.pop()
        if len(_NODES[number]) == 2:
            leaves.append((_NODES[number], share))
            continue
        name, threshold, low, lookup, other, missing, blend = _NODES[number]
        cell = row[name]
        if cell is None and missing is None:
            blended = True
            pending += [(child, share * part) for child, part in reversed(blend)]
        elif cell is None:
            pending.append((missing, share))
        elif threshold is None:
            pending.append((lookup.get(cell, other), share))
        else:
            pending.append((low if cell <= threshold else other, share))
    return leaves, blended
'''

_PREDICT_NUMBER = """
def predict(row):
    leaves, blended = _reach(row)
    mean = 0.0
    for (prediction, _), share in leaves:
        if not blended:
            return prediction
        mean += share * prediction
    return mean
"""

_PREDICT_CLASS = f"""
def predict(row):
    leaves, blended = _reach(row)
    if not blended:
        return leaves[0][0][0]
    totals = predict_proba(row)
    floor = max(totals.values()) - {TIE}
    return next(label for label in CLASSES if totals[label] >= floor)


def predict_proba(row):
    totals = [0.0] * len(CLASSES)
    for (_, probabilities), share in _reach(row)[0]:
        for position, probability in probabilities:
            totals[position] += share * probability
    return dict(zip(CLASSES, totals))
"""


def to_python(tree: Tree) -> str:
    """Return source that defines `predict(row)` on a mapping and, for classes, `predict_proba(row)`.

    >>> from puretree import example, fit
    >>> module = {}
    >>> exec(to_python(fit(example("weather"))), module)
    >>> module["predict"]({"outlook": "overcast", "temperature": "hot", "humidity": None, "windy": "TRUE"})
    'yes'
    """
    program = lower(tree)
    head = [
        '"""A decision tree, exported by puretree. A row is a mapping, with None or NaN for a missing value."""\n',
        f"FEATURES = { ({name: feature.holds for name, feature in tree.tested.items()})!a}",
        *[f"CLASSES = {tree.classes!a}"] * bool(tree.classes),
    ]
    return "\n".join([*head, "", *(_nested(program) if program.nested else _flat(program)), _CELLS])


def _nested(program: Program) -> list[str]:
    results = {"predict": lambda leaf: f"return {leaf.prediction!a}"}
    if program.tree.classes:
        results["predict_proba"] = lambda leaf: f"return {dict(zip(program.tree.classes, program.dense(leaf)))!a}"
    lines = []
    for name, result in results.items():
        lines += [
            "",
            f"def {name}(row):",
            "    row = _cells(row)",
            *if_statements(program, _opening, "", result, "    "),
            "",
        ]
    return lines


def _opening(condition: Condition) -> str:
    name, operator, operands, missing = condition
    cell = f"row[{name!a}]"
    test = f"{cell} {operator} {operands[0]!a}" if operator in ("<=", ">") else f"{cell} {operator} {operands!a}"
    if operator == "in":
        test = f"{cell} == {operands[0]!a}" if len(operands) == 1 else test
        if not missing:
            return f"if {test}:"
    return f"if {guarded(condition, test, f'{cell} is None', f'{cell} is not None', 'or', 'and')}:"


def _flat(program: Program) -> list[str]:
    return [
        "# A leaf is (prediction, probabilities); a split is unpacked in _reach.",
        "_NODES = (",
        *(f"    {_record(step)!a}," for step in program.steps),
        ")\n",
        _PREDICT_CLASS if program.tree.classes else _PREDICT_NUMBER,
        _REACH,
    ]


def _record(step: Decision | Outcome) -> tuple[object, ...]:
    if isinstance(step, Outcome):
        return tuple(step)
    return step.feature, step.threshold, step.low, dict(step.lookup), step.other, step.missing, step.blend
