"""The settings that a command works with: the bank's own, changed by the design options."""

from ucat.adaptive.design.design import Design
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.plan import NamedTest
from ucat.classroom.course.plan.purposes import keeping_purpose
from ucat.classroom.course.settings.bare_cuts import missing_percent_sign
from ucat.classroom.course.settings.file import with_design
from ucat.classroom.course.settings.settings import Settings
from ucat.cli.common import warn
from ucat.cli.options import DesignOptions
from ucat.errors import UsageError


def chosen_settings(
    options: DesignOptions, course: Course, own: Settings | None = None
) -> Settings:
    """`own` are a named test's."""
    if len(options.bases) > 1:
        raise UsageError("Give one --design. Only `ucat simulate` compares several.")
    if own is None:
        return _each(options, course)[0]
    for name in options.bases:
        own = keeping_purpose(own, with_design(own, name, course.keys))
    return _overridden(own, options, course)


def settings_to_give(
    options: DesignOptions, course: Course, test: NamedTest | None, *, debug: bool = False
) -> Settings:
    """A test that counts attempts is the same for all, as the gradebook can't tell how it began."""
    settings = chosen_settings(options, course, test.settings if test else None)
    if test and test.settings.rules.attempts:
        if debug:
            raise UsageError(
                f"--debug would show the keys of '{test.name}', which counts. "
                "To try the questions, leave out --test."
            )
        if settings != test.settings:
            raise UsageError(
                f"Everyone takes '{test.name}' under the same rules. Leave out the design "
                "options, or change its rules in the menu, under Tests."
            )
    return settings


def chosen_designs(options: DesignOptions, course: Course | None) -> list[Design]:
    return [settings.design for settings in _each(options, course)]


def _each(options: DesignOptions, course: Course | None) -> list[Settings]:
    """One for each --design, or else the course's own, with the other options applied."""
    saved = course.settings() if course else Settings()
    keys = course.keys if course else None
    if options.bases and saved.design != Settings().design:
        warn("--design is used in place of the design saved beside the bank.")
    chosen = [with_design(saved, name, keys) for name in options.bases] or [saved]
    return [_overridden(settings, options, course) for settings in chosen]


def _overridden(settings: Settings, options: DesignOptions, course: Course | None) -> Settings:
    settings = settings.override(**options.overrides)
    is_typed = "cuts" in options.overrides
    if course and is_typed and (slip := missing_percent_sign(settings.design, course.bank)):
        raise UsageError(slip)
    return settings
