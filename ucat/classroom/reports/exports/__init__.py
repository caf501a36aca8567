"""A report as files, for other programs and for parents."""
