"""Which models were tested on the same cases, and their rows in one order."""
