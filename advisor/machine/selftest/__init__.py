"""The self-test: choosing an engine, watching it run, and judging what it found."""
