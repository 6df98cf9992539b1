"""Defines a run (inputs and an estimator), and how one is planned, fitted and stored."""
