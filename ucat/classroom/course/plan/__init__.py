"""A course's classes and named tests, which its settings file holds too."""
