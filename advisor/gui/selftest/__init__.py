"""The Self-test page."""
