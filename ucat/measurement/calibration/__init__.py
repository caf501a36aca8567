"""Estimating questions from answers."""
