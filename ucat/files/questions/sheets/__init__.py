"""Questions in a spreadsheet or a table. `reader` and `writer` are the ways in and out."""
