"""The window. It shows what `advisor.api` returns and computes nothing."""
