"""A report in words, tables and charts, for a screen, a pipe or a page."""
