"""Driving a live sitting as a front end would."""

from ucat.classroom.sitting import steps


def read_on(live):
    """Past whatever is only to be read."""
    while isinstance(live.step, steps.Instructions | steps.Feedback | steps.Notice):
        live.submit(live.step.id)
    return live


def answer(live, choice):
    live.submit(read_on(live).step.id, choice)
