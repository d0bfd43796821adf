"""Typed, read-only records from the bundled SQLite file, and look-ups by name."""
