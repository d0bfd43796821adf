"""Carries a folder of published figures over into the catalog's CSV files."""
