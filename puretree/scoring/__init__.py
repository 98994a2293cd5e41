"""How good a tree is: metrics, ROC curves, importances and cross-validation."""
