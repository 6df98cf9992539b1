"""The HTML that pages, reports and notebooks share."""
