"""The estimators: their parameters, defaults and documentation."""
