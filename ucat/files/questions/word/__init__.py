"""Word documents, read into lines of typed text."""
