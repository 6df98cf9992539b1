"""The Words page, which shows word weights and their evidence."""
