"""Spreadsheets and other tables, read and written."""
