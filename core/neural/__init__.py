"""Everything that needs torch. Import these modules only when a neural step runs."""
