"""The question file."""
