"""Makes catalog.sqlite from the CSV files beside it."""
