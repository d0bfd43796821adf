"""Builds the downloadable app. It runs in an environment of its own, with the app installed from its wheel."""
