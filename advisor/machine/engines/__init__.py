"""What the self-test runs, in a child process. docs/architecture.md describes what an engine reports."""
