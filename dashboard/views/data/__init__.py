"""The Data page, which lists, adds and removes data sets."""
