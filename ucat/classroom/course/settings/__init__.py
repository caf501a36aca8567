"""A test's design, rules and people: declared, stored, edited and read back from a sitting."""
