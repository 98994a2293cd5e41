"""For people: pictures of trees, plots, DOT and the one-page report."""
