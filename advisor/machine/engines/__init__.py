"""What the self-test runs, in a child process. docs/development.md describes what an engine reports."""
