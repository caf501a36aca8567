"""Choosing the next question. `selector` narrows the bank, and one of `rules` picks from the rest.

Words used here:
    location   the ability that a question is matched to. For a Rasch question, its difficulty.
    place      a question's index among the scored ones, sorted by location (`sorted_index`).
    eligible   the places that a student may be asked now, as a bit set (`bits`).
    criterion  what a rule makes as large as it can.
"""
