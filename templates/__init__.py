"""Templates, styles, fonts and all prose. Installed as `reportgen.templates`."""
