"""This computer: detection of its GPUs, and the self-test."""
