"""Other tools' question formats, read and written."""
