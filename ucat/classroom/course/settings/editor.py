"""Changing a bank's saved settings one at a time, each checked against the bank."""

from dataclasses import MISSING, replace
from typing import Any

from ucat.adaptive.bank_arrays import BankArrays
from ucat.adaptive.design.declaration import differences
from ucat.adaptive.design.design import ANY_METHOD, DESIGN_SETTINGS
from ucat.adaptive.design.feasibility import reasons_against
from ucat.adaptive.design.kinds import Switch
from ucat.adaptive.design.storage import named_design
from ucat.classroom.course.course import Course
from ucat.classroom.course.plan.plan import NamedTest, Plan
from ucat.classroom.course.plan.purposes import check_practice, check_purpose, keeping_purpose
from ucat.classroom.course.settings.bare_cuts import missing_percent_sign
from ucat.classroom.course.settings.settings import Settings
from ucat.errors import UsageError


class SettingsEditor:
    def __init__(self, course: Course, settings: Settings, test: NamedTest | None = None) -> None:
        """With no `test` they are the open test's, and may differ from those saved."""
        self._course, self.settings, self.test = course, settings, test
        self._saved = self._in(course.plan())
        self.bank = course.bank
        self._arrays = BankArrays.of(course.bank)

    def change(self, name: str, value: Any) -> Settings:
        """Save one change, unless it brings a new problem. An empty value switches a rule off."""

        def changed(plan: Plan) -> Plan:
            if self._in(plan) != self._saved:  # on another PC
                self.settings = self._saved = self._in(plan)
            settings = self._with(name, value)
            if not self.settings.rules.shows_keys:  # as with the design, only a new problem
                check_practice(plan, self.test.purpose if self.test else None, settings)
            if self.test:
                return plan.with_test(replace(plan.test_named(self.test.name), settings=settings))
            return replace(plan, settings=settings)

        self.settings = self._saved = self._in(self._course.change_plan(changed))
        return self.settings

    def _in(self, plan: Plan) -> Settings:
        return plan.test_named(self.test.name).settings if self.test else plan.settings

    def _with(self, name: str, value: Any) -> Settings:
        if name == "base":
            settings = self._with_method(value)
        else:
            settings = self.settings.override(**{name: value or self._when_empty(name)})
        if name == "cuts" and (slip := missing_percent_sign(settings.design, self._course.bank)):
            raise UsageError(slip)
        # Problems that an edited bank has brought can then be mended one by one.
        before = reasons_against(self.settings.design, self._arrays)
        after = reasons_against(settings.design, self._arrays)
        if new := [reason for reason in after if reason not in before]:
            raise UsageError("\n".join(new))
        if self.test:
            check_purpose(self.test.purpose, settings)
        if name == "extra_time" and value and not settings.people.class_list:
            raise UsageError("Make the class list first, so that a misspelt name can be noticed.")
        if name in ("extra_time", "class_list"):
            settings.people.check()
        return settings

    def _when_empty(self, name: str) -> Any:
        """A number that can't be switched off goes back to the named design's."""
        declared = DESIGN_SETTINGS.get(name)
        if declared and declared.off is MISSING and not isinstance(declared.kind, Switch):
            return getattr(named_design(self.settings.design.base), name)
        return False

    def _with_method(self, base: str) -> Settings:
        design = self.settings.design
        chosen = differences(named_design(design.base), design)
        kept = {name: value for name, value in chosen.items() if name in ANY_METHOD}
        settings = replace(self.settings, design=replace(named_design(base), **kept))
        return keeping_purpose(self.settings, settings) if self.test else settings
