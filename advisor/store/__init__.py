"""What the user keeps on this computer."""
