"""The history of sittings, and the journals of those in progress."""
