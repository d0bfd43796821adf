"""What asks the drivers. It runs in child processes, because a lost GPU can crash or hang its caller."""
