"""puretree's learners as scikit-learn estimators. This needs the `sklearn` extra.

>>> DecisionTreeClassifier(max_depth=5).fit([[1, "sun"], [2, "rain"]], ["go", "stay"]).predict([[1, "fog"]]).tolist()
['go']
"""

from typing import Any

import numpy as np
from attrs import evolve, fields_dict
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from puretree.base.errors import DataError, OptionError
from puretree.base.scalars import scalar
from puretree.data.build import dataset
from puretree.data.frames import is_frame
from puretree.learners.cart import Cart, RegressionCart
from puretree.learners.fit import fit
from puretree.learners.protocol import Learner
from puretree.learners.pruned import Pruned
from puretree.model.tree import Tree
from puretree.model.values import Task
from puretree.predicting.tables import predict, predict_proba
from puretree.scoring.importances import importances

__all__ = ["EXPECTED_FAILED_CHECKS", "DecisionTreeClassifier", "DecisionTreeRegressor"]

EXPECTED_FAILED_CHECKS = {
    "check_class_weight_classifiers": "a full tree has pure leaves, which no class weight can turn; scikit-learn's "
    "own tree passes only because the check sets its min_weight_fraction_leaf, which Cart does not have"
}
"""The checks of `check_estimator` that the classifier fails, each with its reason. The regressor fails none."""


class _CellTypeError(DataError, TypeError):
    """scikit-learn expects a `TypeError` for a cell that is no number or text."""


class _DecisionTree(BaseEstimator):  # type: ignore[misc]
    """Options that differ from their defaults are applied to `learner`, so that a grid search can vary them."""

    learner: Learner | None
    categorical: Any
    tree_: Tree

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, table: Any, y: Any, sample_weight: Any, default: Learner, task: Task) -> Any:
        rows = self._rows(table, reset=True)
        if y is None:
            raise DataError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(rows, y)
        if task == "classification":
            check_classification_targets(y)
            self.classes_ = np.unique(y)
        weights = None if sample_weight is None else np.asarray(sample_weight, dtype=float)
        weights = np.full(len(y), weights) if weights is not None and weights.ndim == 0 else weights
        data = dataset(rows, y, categorical=self.categorical or (), weights=weights, task=task)
        self.tree_ = fit(data, self._configured(default if self.learner is None else self.learner, y))
        return self

    def _configured(self, learner: Any, y: Any) -> Any:
        if isinstance(learner, Pruned):
            return evolve(learner, learner=self._configured(learner.learner, y))
        defaults = type(self)().get_params(deep=False)
        changed = {
            name: value
            for name, value in self.get_params(deep=False).items()
            if name not in ("learner", "categorical", "random_state") and value != defaults[name]
        }
        if changed.get("class_weight") == "balanced":  # scikit-learn balances rows, whatever their weights.
            factors = compute_class_weight("balanced", classes=self.classes_, y=y)
            changed["class_weight"] = dict(zip(self.classes_.tolist(), factors.tolist()))
        if changed and (unknown := changed.keys() - fields_dict(type(learner)).keys()):
            raise OptionError(f"{type(learner).__name__} has no option {', '.join(sorted(unknown))}")
        return evolve(learner, **changed) if changed else learner

    def _rows(self, table: Any, reset: bool) -> Any:
        """Check the shape and the column names as scikit-learn does, but leave text as text."""
        if not reset:
            check_is_fitted(self)
        if is_frame(table):
            validate_data(self, table, reset=reset, skip_check_array=True)
            if reset or [str(label) for label in table.columns] == [feature.name for feature in self.tree_.features]:
                return table
            return np.asarray(table, dtype=object)
        table = np.asarray(table, dtype=object) if isinstance(table, list | tuple) else table
        array = validate_data(self, table, reset=reset, dtype=None, ensure_all_finite=False)
        try:
            return [list(map(scalar, row)) for row in array] if array.dtype == object else array
        except DataError as error:
            raise _CellTypeError(f"each cell of the argument must be a string or a number: {error}") from None

    @property
    def feature_importances_(self) -> Any:
        check_is_fitted(self)
        return np.array(list(importances(self.tree_).values()))

    def get_depth(self) -> int:
        check_is_fitted(self)
        return self.tree_.depth

    def get_n_leaves(self) -> int:
        check_is_fitted(self)
        return self.tree_.n_leaves


class DecisionTreeClassifier(ClassifierMixin, _DecisionTree):  # type: ignore[misc]
    """`Cart`, or any other `learner`. `tree_` is the fitted `Tree`. `random_state` is accepted and changes nothing."""

    def __init__(
        self,
        *,
        criterion: Any = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        class_weight: Any = None,
        learner: Learner | None = None,
        categorical: Any = None,
        random_state: Any = None,
    ) -> None:
        self.criterion, self.max_depth, self.max_leaf_nodes = criterion, max_depth, max_leaf_nodes
        self.min_samples_split, self.min_samples_leaf = min_samples_split, min_samples_leaf
        self.min_impurity_decrease, self.ccp_alpha, self.class_weight = (min_impurity_decrease, ccp_alpha, class_weight)
        self.learner, self.categorical, self.random_state = learner, categorical, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        return self._fit(X, y, sample_weight, Cart(), "classification")

    def predict(self, X: Any) -> Any:
        rows = self._rows(X, reset=False)
        return np.array(predict(self.tree_, rows), dtype=self.classes_.dtype)

    def predict_proba(self, X: Any) -> Any:
        rows, labels = self._rows(X, reset=False), self.classes_.tolist()
        return np.array([[shares.get(label, 0.0) for label in labels] for shares in predict_proba(self.tree_, rows)])


class DecisionTreeRegressor(RegressorMixin, _DecisionTree):  # type: ignore[misc]
    """`RegressionCart`, or any other `learner`, such as `Pruned(RegressionCart())`. `tree_` is the fitted `Tree`."""

    def __init__(
        self,
        *,
        criterion: Any = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
        learner: Learner | None = None,
        categorical: Any = None,
        random_state: Any = None,
    ) -> None:
        self.criterion, self.max_depth, self.max_leaf_nodes = criterion, max_depth, max_leaf_nodes
        self.min_samples_split, self.min_samples_leaf = min_samples_split, min_samples_leaf
        self.min_impurity_decrease, self.ccp_alpha = min_impurity_decrease, ccp_alpha
        self.learner, self.categorical, self.random_state = learner, categorical, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        return self._fit(X, y, sample_weight, RegressionCart(), "regression")

    def predict(self, X: Any) -> Any:
        rows = self._rows(X, reset=False)
        return np.array(predict(self.tree_, rows), dtype=float)
