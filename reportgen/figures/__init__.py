"""Results to SVG. Importing this package is cheap; `figures.gallery` is what brings in Matplotlib."""
