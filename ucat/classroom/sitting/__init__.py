"""A student's sitting while it is live."""
