"""How good a model is: metrics, ROC curves, importances and cross-validation."""
