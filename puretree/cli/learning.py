"""The options that choose a learner."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

from attrs import fields_dict

from puretree.base.errors import OptionError, PuretreeError
from puretree.base.options import whole
from puretree.data.table import Dataset
from puretree.learners.c45 import C45
from puretree.learners.cart import Cart, RegressionCart
from puretree.learners.id3 import Id3
from puretree.learners.optimal import Optimal
from puretree.learners.protocol import Learner
from puretree.learners.pruned import Pruned
from puretree.studies.scored_fit import FEWEST_ROWS


def rows(text: str) -> float:
    return int(text) if text.isdigit() else float(text)


_LEARNERS: dict[str, Any] = {"cart": Cart, "id3": Id3, "c45": C45, "optimal": Optimal}
_OPTIONS: dict[str, tuple[Any, str]] = {
    "criterion": (str, "cart: gini or entropy; id3: gain or gain_ratio"),
    "max_depth": (int, "the most tests on a path (optimal: 2; others: no limit)"),
    "min_samples_split": (rows, "the fewest rows that a node needs to be split"),
    "min_samples_leaf": (rows, "the fewest rows in a leaf; cart also takes a share, such as 0.1"),
    "max_leaf_nodes": (int, "cart: grow the best splits first, up to this many leaves"),
    "min_impurity_decrease": (float, "cart: the least weighted decrease that a split must give"),
    "ccp_alpha": (float, "cart: prune at this cost for each leaf, not by cross-validation"),
    "class_weight": (str, "cart: 'balanced' gives all classes the same total weight"),
    "thresholds": (str, "id3: best, mean or median"),
    "min_gain": (float, "id3: a split must score above this"),
    "confidence": (float, "c45: lower prunes more (default: 0.25)"),
    "min_weight": (float, "c45: the weight that two branches need (default: 2)"),
    "time_limit": (float, "optimal: seconds to search (default: 60)"),
    "leaf_penalty": (float, "optimal: the errors that a leaf must save"),
}


def add_learner_arguments(parser: ArgumentParser, *, validates: bool = True) -> None:
    add = parser.add_argument_group("the learner").add_argument
    add("--learner", choices=list(_LEARNERS), default="cart", help="default: cart, pruned by cross-validation")
    add("--prune", action=BooleanOptionalAction, help="whether to prune (default: yes for cart and c45)")
    add("--one-se", action="store_true", help="prune to the smallest tree within one standard error of the best")
    for name, (kind, text) in _OPTIONS.items():
        add(f"--{name.replace('_', '-')}", type=kind, metavar={float: "X", str: "NAME"}.get(kind, "N"), help=text)
    add("--seed", type=int, default=0, metavar="N", help="for dealing the folds (default: 0)")
    if validates:
        add("--folds", type=int, metavar="N", help="for the held-out scores; 0 for none (default: 5; optimal: 0)")
        add("--jobs", type=int, default=1, metavar="N", help="processes that cross-validate (default: 1)")


def chosen_learner(arguments: Namespace, data: Dataset) -> Learner:
    """Return the learner that the options name, for the data's task."""
    kind = RegressionCart if arguments.learner == "cart" and not data.classes else _LEARNERS[arguments.learner]
    if not data.classes and kind is not RegressionCart:
        raise OptionError(
            f"the task is regression, and --learner {arguments.learner} predicts classes; "
            "use --learner cart, or --task classification"
        )
    options = {name: value for name in _OPTIONS if (value := getattr(arguments, name)) is not None}
    if kind is C45 and arguments.prune is not None:
        options["prune"] = arguments.prune
    unknown = [name for name in options if name not in fields_dict(kind)]
    unknown += ["prune"] * (kind is Optimal and bool(arguments.prune))
    unknown += ["one_se"] * (arguments.one_se and kind in (C45, Optimal))
    if unknown:
        raise OptionError(f"--{unknown[0].replace('_', '-')} does not apply to {kind.__name__}")
    if arguments.one_se and arguments.prune is False:
        raise OptionError("--one-se is a way to prune, so it does not go with --no-prune")
    if kind is Cart and arguments.criterion not in (None, "gini", "entropy"):
        raise OptionError("--criterion is gini or entropy for cart; gain and gain_ratio are for --learner id3")
    learner: Cart | RegressionCart = kind(**options)
    if kind is not C45 and (
        arguments.prune or arguments.one_se or (prunes_by_default(arguments) and len(data) >= FEWEST_ROWS)
    ):
        return Pruned(learner, seed=arguments.seed, one_se=arguments.one_se)
    return learner


def prunes_by_default(arguments: Namespace) -> bool:
    return arguments.learner == "cart" and arguments.prune is None and arguments.ccp_alpha is None


def chosen_folds(arguments: Namespace) -> int:
    """An optimal tree may use its whole time limit in each fold, so it is cross-validated only on request."""
    folds: int = (0 if arguments.learner == "optimal" else 5) if arguments.folds is None else arguments.folds
    if folds:
        whole(2)("--folds, unless it is 0,", folds)
    return folds


@contextmanager
def workers(jobs: int) -> Iterator[Executor | None]:
    """Give a process pool for `--jobs`, whose workers end with the command."""
    whole(1)("--jobs", jobs)
    if jobs == 1:
        yield None
        return
    import signal
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import active_children

    others = set(active_children())
    # The workers ignore Ctrl-C, or each would print a traceback.
    with ProcessPoolExecutor(
        min(jobs, 60), initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    ) as pool:
        try:
            yield pool
        except BrokenProcessPool:
            raise PuretreeError("a worker process died, perhaps for lack of memory; try fewer --jobs") from None
        except KeyboardInterrupt:
            for process in set(active_children()) - others:
                process.terminate()
            raise
