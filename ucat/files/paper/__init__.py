"""Sheets of results from paper and from other tools."""
