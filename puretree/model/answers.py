"""What a node answers: its probabilities, and its say in a prediction that several leaves share."""

from collections.abc import Iterable, Mapping, Sequence
from math import fsum

from puretree.base.errors import OptionError, brief, listing
from puretree.base.options import amount, plain
from puretree.base.scalars import Value
from puretree.model.nodes import Node
from puretree.model.values import FrozenMap
from puretree.model.walks import Outline

TIE = 1e-9  # Probabilities and ballots this close are equal but for rounding.
OVERRULED = 1e-6  # C4.5 takes classes this close as tied, so a leaf may predict one that trails by less.

Costs = FrozenMap[tuple[Value, Value], float]
"""The cost of each (true, predicted) pair. An error that is not listed costs 1, and a right answer 0."""

Shares = Mapping[Value, float]


def checked_costs(costs: Mapping[tuple[Value, Value], float], classes: Sequence[Value]) -> Costs:
    """Refuse costs that are not amounts for pairs of these classes."""
    if not classes:
        raise OptionError("costs are for classes, and this model predicts numbers")
    if not isinstance(costs, Mapping) or not all(isinstance(pair, tuple) and len(pair) == 2 for pair in costs):
        raise OptionError(f"costs must map (true, predicted) pairs to numbers, not {brief(costs)}")
    checked = {}
    for (true, predicted), cost in costs.items():
        amount(most=1e100)(f"the cost of {brief((true, predicted))}", cost)
        checked[own_class(true, classes, "a cost"), own_class(predicted, classes, "a cost")] = plain(cost)
    return FrozenMap(checked)


def own_class(label: Value, classes: Sequence[Value], user: str) -> Value:
    """Return the class that a label names, as the model spells it. `user` says what named it."""
    if (label := plain(label)) not in classes:
        raise OptionError(f"{user} names {brief(label)}, but the classes are {listing(classes)}")
    return classes[classes.index(label)]


class Answers:
    """A tree's answers by node number. Each is worked out on first use, and must not be changed."""

    def __init__(self, outline: Outline, classes: Sequence[Value], costs: Costs | None) -> None:
        self._outline, self._classes, self._costs = outline, classes, costs
        self._probabilities: dict[int, Shares] = {}
        self._ballots: dict[int, Shares] = {}

    def probabilities(self, number: int) -> Shares:
        """Return a node's probabilities, without the classes that have none."""
        return self._probabilities.get(number) or self._probabilities.setdefault(number, self._shares(number))

    def ballot(self, number: int) -> Shares:
        """Return how much a node favours each class, from 0 to 1. Leaves that share a row add these up.

        A node whose prediction goes against its probabilities was overruled, and votes as if it were certain.
        """
        if number not in self._ballots:
            prediction = self._outline.nodes[number].prediction
            own = merits(self.probabilities(number), self._classes, self._costs)
            overruled = own.get(prediction, 0.0) < max(own.values()) - OVERRULED
            self._ballots[number] = merits({prediction: 1.0}, self._classes, self._costs) if overruled else own
        return self._ballots[number]

    def _shares(self, number: int) -> Shares:
        """Without probabilities of its own, a node's counts give them. An empty leaf answers as its parent does."""
        nodes, parents = self._outline.nodes, self._outline.parents
        source = number
        while source and nodes[source].weight == 0 and not (nodes[source].counts or nodes[source].probabilities):
            source = parents[source]
        return own_shares(nodes[source] if nodes[source].counts or nodes[source].probabilities else nodes[number])


def own_shares(node: Node) -> Shares:
    """Return the probabilities that a node gives by itself, with no help from its parent."""
    if node.probabilities:
        return {label: float(share) for label, share in node.probabilities.items() if share}
    total = fsum(node.counts.values())
    return {label: count / total for label, count in node.counts.items()} or {node.prediction: 1.0}


def merits(probabilities: Shares, classes: Sequence[Value], costs: Costs | None) -> Shares:
    """Return the probabilities themselves or, with costs, 1 less each class's expected share of the top cost.

    >>> merits({"good": 0.5, "bad": 0.5}, ["good", "bad"], FrozenMap({("bad", "good"): 4}))
    {'good': 0.5, 'bad': 0.875}
    """
    if costs is None:
        return probabilities
    top = max(amounts_of(costs, classes), default=1)
    return {
        guess: 1 - fsum(p * costs.get((true, guess), true != guess) for true, p in probabilities.items()) / top
        for guess in classes
    }


def amounts_of(costs: Costs, classes: Sequence[Value]) -> list[float]:
    """Return the costs that are above 0, with the 1 of any error that is not listed."""
    lists_every_error = sum(true != guess for true, guess in costs) == len(classes) * (len(classes) - 1)
    return [cost for cost in (*costs.values(), 0 if lists_every_error else 1) if cost]


def winner(ballot: Shares, tie_order: Iterable[Value]) -> Value:
    """Return the first class that is within rounding of the most favoured.

    >>> winner({"go": 0.5, "stay": 0.5}, ["stay", "go"])
    'stay'
    """
    floor = max(ballot.values()) - TIE
    return next(label for label in tie_order if ballot.get(label, 0.0) >= floor)
