"""Trying designs on a bank before any student sits them."""

from ucat.classroom.simulation.subjects import Population, Subject, is_table
from ucat.classroom.simulation.trials import Trial, as_json, try_designs

__all__ = ["Population", "Subject", "Trial", "as_json", "is_table", "try_designs"]
