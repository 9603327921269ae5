"""The default classifier: a learnt distance, kernel ridge regression, and a gate for the unknown."""
