"""From the text of a CSV or ARFF file to a `Dataset`."""
