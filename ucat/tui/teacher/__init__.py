"""The teacher's menu, and every screen behind it."""
