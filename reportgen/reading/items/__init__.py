"""Graded items and ranked results, as a plan of tables with one row for each item or query."""
