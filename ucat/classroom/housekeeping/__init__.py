"""Backing up and restoring a course, erasing a student, and starting a new year."""
