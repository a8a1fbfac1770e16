"""Words and numbers as a reader sees them. The words themselves are in `templates/locales`."""
