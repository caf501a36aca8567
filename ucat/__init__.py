"""Adaptive multiple-choice tests in a full-screen terminal."""

__version__ = "2.0.0"
