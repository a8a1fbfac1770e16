"""Raw input as one table: its header found, its clutter gone, its columns readable as labels or numbers."""
