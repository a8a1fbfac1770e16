"""The drawing toolkit. Each section has its own figures."""
