"""Designs: how to start, select, estimate and stop."""
