"""What the user asks: parsing and validation of amounts and plan files."""
