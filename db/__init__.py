"""The catalog: its sources as CSV, and catalog.sqlite, which ships as `advisor.db`."""
