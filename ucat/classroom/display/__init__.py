"""How figures, tables and charts read, whichever front end draws them."""
