"""Runs a plan. Check mode, diffs, consent and partial failure are handled here and nowhere else."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ._domain.wording import listing
from ._errors import GpuCommonsError, StaleReadError

PARALLEL_WRITES = 8
PLANNING_ATTEMPTS = 3


@dataclass(frozen=True)
class Step:
    """One write. `before` and `after` are shown to the user, so they hold no secret."""

    subject: str
    before: str
    after: str
    apply: Callable[[], object]


@dataclass(frozen=True)
class Plan:
    # The steps of one stage run side by side, and the stages in order.
    stages: Sequence[Sequence[Step]] = ()
    # What the module returns, as predicted. `verify` replaces that with what it has seen.
    result: dict[str, Any] = field(default_factory=dict)
    # The running work that the steps would end or strand.
    disruptions: Sequence[str] = ()
    warnings: Sequence[str] = ()
    preflight: Callable[[], object] = lambda: None
    verify: Callable[[], dict[str, Any]] = dict
    # Steps that are safe only once `verify` has passed.
    tidying: Sequence[Step] = ()
    # Makes a further plan, from what only this one's effect can show.
    then: Callable[[], Plan] | None = None

    @property
    def steps(self) -> list[Step]:
        return [step for stage in (*self.stages, self.tidying) for step in stage]


def reconcile(module: AnsibleModule, make_plan: Callable[[], Plan]) -> None:
    """Ends the module, or raises an error that holds the steps done."""
    done: list[Step] = []
    try:
        result = _run(module, make_plan, done)
    except GpuCommonsError as error:
        error.progress = _report(module, done)
        raise
    module.exit_json(**result, **_report(module, done))


def _run(module: AnsibleModule, make_plan: Callable[[], Plan], done: list[Step]) -> dict[str, Any]:
    for _attempt in range(PLANNING_ATTEMPTS - 1):
        try:
            return _carry_out(module, make_plan(), done)
        except StaleReadError:
            continue
    return _carry_out(module, make_plan(), done)


def _carry_out(module: AnsibleModule, plan: Plan, done: list[Step]) -> dict[str, Any]:
    if plan.disruptions and not module.params.get("allow_disruption"):
        raise GpuCommonsError(
            f"This change would disrupt running work: {listing(plan.disruptions, '; ')}.",
            "Wait until that work has ended, or set allow_disruption: true.",
        )
    for warning in (*plan.warnings, *(f"Allowed disruption: {text}." for text in plan.disruptions)):
        module.warn(warning)
    if plan.steps and module.check_mode:
        done.extend(plan.steps)
        return plan.result
    if plan.steps:
        plan.preflight()
    for stage in plan.stages:
        _apply(stage, done)
    seen = plan.verify()
    _apply(plan.tidying, done)
    return _carry_out(module, plan.then(), done) if plan.then and not module.check_mode else plan.result | seen


def _apply(stage: Sequence[Step], done: list[Step]) -> None:
    failures: list[GpuCommonsError] = []

    def attempt(step: Step) -> bool:
        if failures:
            return False
        try:
            step.apply()
        except GpuCommonsError as error:
            failures.append(error)
            return False
        return True

    with ThreadPoolExecutor(PARALLEL_WRITES) as pool:
        # A lone step stays on this thread, where Ctrl-C can reach it.
        outcomes = pool.map(attempt, stage) if len(stage) > 1 else map(attempt, stage)
        done.extend(step for step, applied in zip(stage, outcomes, strict=True) if applied)
    if failures:
        raise failures[0]


def _report(module: AnsibleModule, steps: list[Step]) -> dict[str, Any]:
    report: dict[str, Any] = {"changed": bool(steps), "steps": [step.subject for step in steps]}
    if module._diff:
        report["diff"] = [
            {
                "before_header": step.subject,
                "after_header": step.subject,
                "before": _as_lines(step.before),
                "after": _as_lines(step.after),
            }
            for step in steps
        ]
    return report


def _as_lines(text: str) -> str:
    return text.rstrip("\n") + "\n" if text else ""
