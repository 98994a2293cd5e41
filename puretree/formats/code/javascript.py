"""`to_javascript`: an ES module."""

import json
from typing import Any

from puretree.formats.code.lowering import Condition, Decision, Outcome, Program, double, guarded, if_statements, lower
from puretree.model.answers import TIE
from puretree.model.tree import Tree

_CELLS = """
function cells(row) {
  const found = Object.create(null);
  for (const [name, holds] of FEATURES) {
    if (!Object.prototype.hasOwnProperty.call(row, name)) {
      throw new TypeError(`the row has no ${JSON.stringify(name)}; give null for a missing value`);
    }
    const cell = typeof row[name] === "boolean" ? Number(row[name]) : row[name];
    found[name] = cell === undefined || cell !== cell ? null : cell;
    if (found[name] !== null && holds && typeof cell !== (holds === "text" ? "string" : "number")) {
      throw new TypeError(`${JSON.stringify(name)} holds ${holds}, not a ${typeof cell}`);
    }
  }
  return found;
}
"""

_REACH = """
function reach(row) {
  row = cells(row);
  const leaves = [];
  const pending = [[0, 1]];
  let blended = false;
  while (pending.length) {
    const [number, share] = pending.pop();
    if (NODES[number].length === 2) {
      leaves.push([NODES[number], share]);
      continue;
    }
    const [name, threshold, low, lookup, other, missing, blend] = NODES[number];
    const cell = row[name];
    if (cell === null && missing === null) {
      blended = true;
      for (let at = blend.length - 1; at >= 0; at--) pending.push([blend[at][0], share * blend[at][1]]);
    } else if (cell === null) {
      pending.push([missing, share]);
    } else if (threshold === null) {
      pending.push([lookup?.get(cell) ?? other, share]);
    } else {
      pending.push([cell <= threshold ? low : other, share]);
    }
  }
  return { leaves, blended };
}
"""

_PREDICT_NUMBER = """
export function predict(row) {
  const { leaves, blended } = reach(row);
  return blended ? leaves.reduce((mean, [[value], share]) => mean + share * value, 0) : leaves[0][0][0];
}
"""

_PREDICT_CLASS = """
export function predict(row) {
  const { leaves, blended } = reach(row);
  if (!blended) return leaves[0][0][0];
  const totals = [...predictProba(row).values()];
  const floor = Math.max(...totals) - TIE;
  return CLASSES[totals.findIndex((total) => total >= floor)];
}

export function predictProba(row) {
  const totals = CLASSES.map(() => 0);
  for (const [[, probabilities], share] of reach(row).leaves) {
    for (const [position, probability] of probabilities) totals[position] += share * probability;
  }
  return byClass(totals);
}
""".replace("TIE", repr(TIE))

_BY_CLASS = "\nconst byClass = (totals) => new Map(CLASSES.map((label, at) => [label, totals[at]]));"


def to_javascript(tree: Tree) -> str:
    """Return a module that exports `predict(row)` on an object and, for classes, `predictProba(row)` as a Map.

    >>> from puretree import Cart, example, fit
    >>> 'return "setosa";' in to_javascript(fit(example("iris"), Cart(max_depth=1)))
    True
    """
    program = lower(tree)
    head = [
        "// A decision tree, exported by puretree. A row is an object, with null or NaN for a missing value.\n",
        f"export const FEATURES = new Map({_literal([(name, f.holds) for name, f in tree.tested.items()])});",
        *[f"export const CLASSES = {_literal(tree.classes)};{_BY_CLASS}"] * bool(tree.classes),
    ]
    return "\n".join([*head, *(_nested(program) if program.nested else _flat(program)), _CELLS])


def _literal(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, int):
        double(value, "JavaScript")
    return json.dumps(value).replace("<", "\\u003c")  # So that no name can end a <script> element.


def _operand(value: Any) -> Any:
    return int(value) if isinstance(value, bool) else value


def _nested(program: Program) -> list[str]:
    results = {"predict": lambda leaf: f"return {_literal(leaf.prediction)};"}
    if program.tree.classes:
        results["predictProba"] = lambda leaf: f"return byClass({_literal(program.dense(leaf))});"
    lines = []
    for name, result in results.items():
        lines += [
            f"\nexport function {name}(row) {{",
            "  row = cells(row);",
            *if_statements(program, _opening, "}", result, "  "),
            "}",
        ]
    return lines


def _opening(condition: Condition) -> str:
    name, operator, values, missing = condition
    cell, operands = f"row[{_literal(name)}]", list(map(_operand, values))
    test = f"{'!' * (operator == 'not in')}{_literal(operands)}.includes({cell})"
    if len(operands) == 1:
        test = f"{cell} {({'in': '===', 'not in': '!=='}).get(operator, operator)} {_literal(operands[0])}"
    if operator != "in" or missing:
        test = guarded(condition, test, f"{cell} === null", f"{cell} !== null", "||", "&&")
    return f"if ({test}) {{"


def _flat(program: Program) -> list[str]:
    return [
        "\n// A leaf is [prediction, probabilities]; a split is unpacked in reach.\nconst NODES = [",
        *(f"  {_record(step)}," for step in program.steps),
        "];",
        (_PREDICT_CLASS if program.tree.classes else _PREDICT_NUMBER) + _REACH.rstrip(),
    ]


def _record(step: Decision | Outcome) -> str:
    if isinstance(step, Outcome):
        return _literal(step)
    lookup = f"new Map({_literal([(_operand(v), child) for v, child in step.lookup])})" if step.lookup else "null"
    before, after = (step.feature, step.threshold, step.low), (step.other, step.missing, step.blend)
    return f"[{', '.join([*map(_literal, before), lookup, *map(_literal, after)])}]"
