"""Memory, speed and price, as pure functions of catalog records."""
