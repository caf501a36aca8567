"""Spreadsheets and other tables, read and written."""

LARGEST_KEPT = 1e9  # of the numbers that a class list gives its students
