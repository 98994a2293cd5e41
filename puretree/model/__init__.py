"""The tree as a value: nodes, tests, features, walks, routing and the text view."""
