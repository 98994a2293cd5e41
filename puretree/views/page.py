"""`report`: one offline page, from the data through the tree to its scores."""

from collections.abc import Iterator
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, tostring

from attrs import frozen

from puretree.base.printable import Printable
from puretree.base.progress import Progress, expect_progress
from puretree.base.wording import value_text
from puretree.data.summary import describe
from puretree.data.table import Dataset
from puretree.learners.protocol import Learner, as_method, learner_text, options_of
from puretree.model.text import tree_text
from puretree.scoring.importances import importances
from puretree.scoring.scores import ClassScores
from puretree.studies.scored_fit import Study, default_learner, study
from puretree.studies.split_table import has_split_table, split_table_of
from puretree.views import data_plots, score_plots, tree_plots
from puretree.views.drawing import draw
from puretree.views.svg import Markup, Picture

if TYPE_CHECKING:
    from concurrent.futures import Executor

MOST_TREE_LINES = 600
MOST_DEPTH_CURVE_ROWS = 3000
MOST_TABLE_COLUMNS = 100

_STYLE = """
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1280px; margin: 2em auto; padding: 0 1em; }
h2 { border-bottom: 1px solid #8886; margin-top: 2em; }
table { border-collapse: collapse; margin: 0.8em 0; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 10px; border-bottom: 1px solid #8884; white-space: pre-wrap; }
figure { display: inline-block; vertical-align: top; margin: 6px; max-width: 100%; overflow-x: auto; }
figure svg { display: block; border-radius: 6px; max-width: 100%; height: auto; }
pre, div { overflow-x: auto; }
summary { cursor: pointer; margin: 0.6em 0; }
"""


@frozen
class Page(Markup):
    """An HTML page that needs nothing outside itself, and which a notebook shows."""

    suffix = "html"

    def _repr_html_(self) -> str:
        frame = Element("iframe", srcdoc=self.markup, sandbox="", style="width:100%;height:700px;border:0")
        return tostring(frame, encoding="unicode", method="html")


def report(
    data: Dataset,
    learner: Learner | None = None,
    *,
    folds: int = 5,
    seed: int = 0,
    executor: "Executor | None" = None,
    progress: Progress | None = None,
) -> Page:
    """Describe the data, fit and cross-validate a learner (pruned CART by default), and lay it all out.

    >>> from puretree import example
    >>> "Held-out scores" in str(report(example("iris")))
    True
    """
    learner = default_learner(data, seed) if learner is None else learner
    found = study(data, learner, folds=folds, seed=seed, executor=executor, progress=expect_progress(progress))
    title = f"A decision tree for {value_text(data.target)}"
    head = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">',
        f"{_tag('title', title)}<style>{_STYLE}</style></head><body>{_tag('h1', title)}",
    ]
    parts = [*_data(data, found), *_tree(data, learner, found), *_scores(data, learner, found, folds, seed)]
    return Page("\n".join([*head, *map(_markup, parts), "</body></html>\n"]))


Part = str | Picture | Printable


def _tag(name: str, text: str) -> str:
    element = Element(name)
    element.text = text
    return tostring(element, encoding="unicode", method="html")


def _markup(part: Part) -> str:
    return (
        part._repr_html_()
        if isinstance(part, Printable)
        else f"<figure>{part}</figure>"
        if isinstance(part, Picture)
        else part
    )


def _folded(summary: str, part: Part) -> str:
    return f"<details>{_tag('summary', summary)}{_markup(part)}</details>"


def _ranked(found: Study, kind: str | None = None) -> list[str]:
    shares = importances(found.tree)
    return sorted((f.name for f in found.tree.features if kind in (None, f.kind)), key=lambda name: -shares[name])


def _data(data: Dataset, found: Study) -> Iterator[Part]:
    yield _tag("h2", "The data")
    yield from (_tag("p", f"Left out {value_text(name)}: {reason}.") for name, reason in data.skipped.items())
    summary = describe(data)
    yield (summary if len(data.features) <= MOST_TABLE_COLUMNS else _folded("The figures of each column", summary))
    if data.classes:
        yield from (data_plots.class_counts(data, by) for by in [None, *_ranked(found)[:1]])
    if numbers := _ranked(found, "number"):
        yield data_plots.pair_plot(data, numbers[:4])
        yield data_plots.correlation_heatmap(data)


def _tree(data: Dataset, learner: Learner, found: Study) -> Iterator[Part]:
    tree = found.tree
    yield _tag("h2", "The tree")
    yield _tag("p", f"{learner_text(learner)}, fitted on all {len(data)} rows: {found.size}.")
    yield draw(tree)
    depths = sorted(tree.outline.depths)
    depth = max(1, depths[MOST_TREE_LINES] - 1) if len(depths) > MOST_TREE_LINES else None
    yield _folded("The tree as text" + f", cut at depth {depth}" * bool(depth), _tag("pre", tree_text(tree, depth)))
    if has_split_table(learner):
        yield _folded("How the first split was chosen", split_table_of(tree, data, learner, 0))
    yield tree_plots.importances(tree)
    if len(numbers := _ranked(found, "number")) > 1:
        yield tree_plots.decision_regions(tree, data, *numbers[:2])
    if found.pruning:
        yield score_plots.pruning_curve(found.pruning)


def _scores(data: Dataset, learner: Learner, found: Study, folds: int, seed: int) -> Iterator[Part]:
    yield _tag("h2", "Training scores")
    yield _tag("p", "On the rows that the tree was fitted to, so they flatter it.")
    yield found.training
    yield _tag("h2", "Held-out scores")
    if (held := found.validation) is None:
        yield _tag("p", f"None: {found.why_not_validated}.")
        return
    yield _tag(
        "p", f"{folds}-fold cross-validation: each row is predicted by a tree that was grown and pruned without it."
    )
    yield held
    if isinstance(held.overall, ClassScores):
        yield score_plots.confusion_matrix(held)
        yield from [score_plots.roc_curves(held)] if held.overall.roc else []
    else:
        yield score_plots.predicted_vs_actual(held, data)
    grower = as_method(learner).grower
    if has_split_table(learner) and "max_depth" in options_of(grower):
        part, note = data_plots.sampled(data, MOST_DEPTH_CURVE_ROWS)
        yield score_plots.depth_curves(part, {f"{type(grower).__name__}, unpruned": grower}, folds=folds, seed=seed)
        yield from [_tag("p", f"Score by depth: {note}")] * bool(note)
