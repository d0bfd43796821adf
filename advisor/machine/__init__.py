"""This computer: detection of its GPUs."""
