"""Rows that live in DuckDB, Spark, Polars or Ibis. Nothing here is imported unless there are any."""
