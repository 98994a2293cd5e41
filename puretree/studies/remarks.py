"""What the commands, pictures and page say of a model as a whole."""

from puretree.base.wording import amount_text, count_text, value_text
from puretree.model.answers import Costs
from puretree.model.forest import Model
from puretree.model.nodes import Leaf

MOST_COSTS_SHOWN = 6


def size_text(model: Model) -> str:
    """Write how large a model is.

    >>> from puretree import Forest, Tree
    >>> size_text(Tree(Leaf("a"))), size_text(Forest([Tree(Leaf("a"))] * 2))
    ('1 leaf, depth 0', '2 trees, with 2 leaves in all and a depth of up to 0')
    """
    leaves = count_text(model.n_leaves, "leaf", "leaves")
    if len(model.trees) == 1:
        return f"{leaves}, depth {model.depth}"
    return f"{len(model.trees)} trees, with {leaves} in all and a depth of up to {model.depth}"


def noun(model: Model) -> str:
    return "tree" if len(model.trees) == 1 else "forest"


def remarks(model: Model) -> list[str]:
    """Return the sentences that a reader needs beside the model's predictions."""
    found = []
    answers = {node.prediction for tree in model.trees for node in tree.outline.nodes if isinstance(node, Leaf)}
    if not model.tested:
        found.append(f"Nothing was found: the {noun(model)} gives every row the same answer.")
    elif len(model.classes) == 2 and len(answers) == 1 and model.costs is None:
        found.append(f"Every leaf predicts {value_text(*answers)}, so only the probabilities tell rows apart.")
    if model.trees[0].class_weight is not None:
        found.append("Predictions and probabilities follow class weights. Counts are of real rows.")
    return found if model.costs is None else [*found, _costs_text(model, model.costs)]


def _costs_text(model: Model, costs: Costs) -> str:
    if (label := model.favoured) is not None and len(model.classes) == 2:
        other = model.tie_order[1]
        alarm = costs.get((other, label), 1) - costs.get((other, other), 0)
        miss = costs.get((label, other), 1) - costs.get((label, label), 0)
        if alarm >= 0 and miss >= 0 and alarm + miss:
            at = amount_text(100 * alarm / (alarm + miss), digits=6)
            return f"It predicts {value_text(label)} wherever its probability is at least {at}%."
    errors = [
        f"{value_text(true)} taken for {value_text(guess)} costs {amount_text(cost)}"
        for (true, guess), cost in costs.items()
    ]
    rest = "and so on" if len(errors) > MOST_COSTS_SHOWN else "any other error costs 1"
    listed = "; ".join([*errors[:MOST_COSTS_SHOWN], rest])
    return f"It predicts the class with the least expected cost: {listed}."
