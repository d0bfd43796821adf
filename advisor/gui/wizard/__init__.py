"""The four pages of questions."""
