"""Model files: versioned JSON with a flat list of nodes. docs/model-files.md gives the format."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from puretree.model.errors import DataError, brief, listing
from puretree.model.features import Feature
from puretree.model.files import FileError, FilePath, path_text, write_text
from puretree.model.limits import MAX_CLASSES, MAX_COLUMNS, MAX_MODEL_BYTES
from puretree.model.nodes import Leaf, Node, Split
from puretree.model.tests import Category, IsMissing, Subset, Test, Threshold
from puretree.model.tree import Tree, expect_tree
from puretree.model.values import Value, distinct

FORMAT = "puretree"
VERSION = 1

_TESTS: Mapping[str, tuple[type[Test], tuple[str, ...]]] = {
    "threshold": (Threshold, ("value",)),
    "category": (Category, ("values",)),
    "subset": (Subset, ("left", "right")),
    "is_missing": (IsMissing, ()),
}
_TEST_NAMES = {kind: name for name, (kind, _) in _TESTS.items()}
_STATISTICS = ("prediction", "weight", "impurity", "counts")


def to_json(tree: Tree) -> str:
    """Return the tree as JSON text, one node to a line. Equal data and options give equal bytes.

    >>> from_json(to_json(Tree(Leaf(True)))).classes
    (True,)
    """
    nodes, children, _, _ = expect_tree(tree).outline
    positions = {label: position for position, label in enumerate(tree.classes)}
    head = {"format": FORMAT, "version": VERSION, "target": tree.target, "classes": tree.classes}
    features = [
        {"name": feature.name, "kind": feature.kind} | ({"values": feature.values} if feature.values else {})
        for feature in tree.features
    ]
    lists = {"features": features, "nodes": [_record(*pair, positions) for pair in zip(nodes, children)]}
    try:
        parts = [f' "{key}": {json.dumps(value)}' for key, value in (head | {"by_name": tree.by_name}).items()]
        for key, items in lists.items():
            parts.append(f' "{key}": [' + ",".join(f"\n  {json.dumps(item)}" for item in items) + "\n ]")
    except ValueError as error:
        raise DataError(f"the tree cannot be written as JSON: {error}") from None
    text = "{\n" + ",\n".join(parts) + "\n}\n"
    _check_limits(len(text), len(tree.features), len(tree.classes))
    return text


def _record(node: Node, children: Sequence[int], positions: Mapping[Value, int]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    if isinstance(node, Split):
        name = _TEST_NAMES[type(node.test)]
        record = {"test": name, "feature": node.test.feature}
        for key in _TESTS[name][1]:
            value = getattr(node.test, key)
            record[key] = sorted(value) if isinstance(value, frozenset) else value
        record |= {"children": children, "missing": node.missing, "unseen": node.unseen}
        if node.saw_missing:
            record["saw_missing"] = True
    # Pairs, because the keys of a JSON object would turn 1 and True into text.
    counts = sorted(node.counts.items(), key=lambda pair: positions[pair[0]]) or None
    statistics = zip(_STATISTICS, (node.prediction, node.weight, node.impurity, counts))
    return record | {key: value for key, value in statistics if value is not None}


def from_json(text: str | bytes) -> Tree:
    """Read a tree from JSON text. Nothing in it is run, and all of it is checked."""
    if not isinstance(text, str | bytes):
        raise DataError(f"from_json takes JSON text, not a {type(text).__name__}; load takes a path")
    _check_limits(size=len(text))
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise DataError("not a model file: its JSON is nested too deeply") from None
    except ValueError as error:
        raise DataError(f"not a model file, or one cut short: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise DataError(f'not a model file: it does not say "format": "{FORMAT}"')
    version = document.get("version")
    if type(version) is not int or version != VERSION:
        raise DataError(f"the model file has version {brief(version)}; this puretree reads version {VERSION}")
    _expect(document, "the model file", ("format", "version", "target", "classes", "by_name", "features", "nodes"))
    _check_limits(columns=len(document["features"]), classes=len(document["classes"]))
    features = [
        Feature(**_expect(record, f"feature {number}", ("name", "kind"), ("values",)))
        for number, record in enumerate(document["features"])
    ]
    classes = distinct(document["classes"], "the classes")
    return Tree(_root(document["nodes"]), features, document["target"], classes, by_name=document["by_name"])


def _root(records: list[Any]) -> Node:
    """Build from the last node back. In preorder a node's children are the last subtrees that were built."""
    built: list[tuple[int, Node]] = []
    for number in reversed(range(len(records))):
        try:
            built.append((number, _node(records[number], built)))
        except DataError as error:
            raise DataError(f"node {number}: {error}") from None
    if len(built) != 1:
        raise DataError(f"node {built[-2][0]} is no node's child" if built else "the model file has no nodes")
    return built[0][1]


def _node(record: Any, built: list[tuple[int, Node]]) -> Node:
    if not isinstance(record, dict) or "test" not in record:
        return Leaf(**_expect(record, "a leaf", ("prediction",), _STATISTICS))
    if not isinstance(record["test"], str) or record["test"] not in _TESTS:
        raise DataError(f"the test is {brief(record['test'])}, not one of {listing(_TESTS)}")
    kind, keys = _TESTS[record["test"]]
    required = ("test", "feature", *keys, "children", "missing", "unseen")
    fields = _expect(record, "a split", required, ("saw_missing", *_STATISTICS))
    del fields["test"]
    test = kind(*(fields.pop(key) for key in ("feature", *keys)))
    numbers = fields.pop("children")
    below = [built.pop() for _ in range(min(len(numbers), len(built)))]
    if numbers != [number for number, _ in below] or any(type(number) is not int for number in numbers):
        raise DataError(
            f"its children {brief(numbers)} are not the subtrees that follow it in preorder; "
            "a node cannot be out of range, shared or part of a cycle"
        )
    return Split(test, [child for _, child in below], **fields)


_JSON_TYPES: Mapping[str, type] = {"by_name": bool} | dict.fromkeys(
    ("classes", "features", "nodes", "values", "left", "right", "children", "counts"), list
)


def _expect(record: Any, what: str, required: Sequence[str], optional: Sequence[str] = ()) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise DataError(f"{what} must be a JSON object, not a {type(record).__name__}")
    for key in required:
        if key not in record:
            raise DataError(f"{what} has no {key!r}")
    for key, value in record.items():
        if key not in required and key not in optional:
            raise DataError(f"{what} has the unknown key {brief(key)}")
        if key in _JSON_TYPES and type(value) is not _JSON_TYPES[key]:
            raise DataError(f"{key!r} of {what} must be a {_JSON_TYPES[key].__name__}")
    if not all(type(pair) is list for pair in record.get("counts", ())):
        raise DataError(f"'counts' of {what} must list [label, weight] pairs")
    return record


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError(f"an object has a key twice: {listing(key for key, _ in pairs)}")
    return record


def _check_limits(size: int = 0, columns: int = 0, classes: int = 0) -> None:
    limits = ((size, MAX_MODEL_BYTES, "bytes"), (columns, MAX_COLUMNS, "features"), (classes, MAX_CLASSES, "classes"))
    for found, limit, unit in limits:
        if found > limit:
            raise DataError(f"the model is past the limit of {limit:,} {unit} for a model file")


def save(tree: Tree, path: FilePath) -> None:
    """Write a model file. If that fails, a file already at `path` is left as it was."""
    write_text(path, to_json(tree))


def load(path: FilePath) -> Tree:
    """Read a model file."""
    try:
        with open(path_text(path), "rb") as file:
            _check_limits(size=os.fstat(file.fileno()).st_size)
            content = bytearray()
            # In pieces: a pipe has no size to check, and one read would reserve the whole limit.
            while len(content) <= MAX_MODEL_BYTES and (piece := file.read(1 << 20)):
                content += piece
        return from_json(bytes(content))
    except OSError as error:
        raise FileError(f"cannot read {os.fspath(path)}: {error.strerror or error}") from error
    except DataError as error:
        raise DataError(f"{os.fspath(path)}: {error}") from None
