"""Runs what is in dist/. Its files are not named test_*, as it needs a build first: `bootstrap.py smoke`."""
