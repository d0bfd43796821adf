"""Options, filters, cost, picks and break-even, as pure functions."""
