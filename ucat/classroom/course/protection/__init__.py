"""Encryption and seals, and what is done when a course's files aren't as ucat left them."""
