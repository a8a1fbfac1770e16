"""What each column is, and which task they add up to: one frozen plan."""
