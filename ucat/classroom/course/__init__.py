"""A bank with all the files that belong to it."""
