"""Recorded sittings, set against the bank as it is now."""
