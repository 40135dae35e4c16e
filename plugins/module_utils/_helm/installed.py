"""A release as Helm has stored it."""

from __future__ import annotations

import time
from dataclasses import dataclass

from .._domain import versions
from .._domain.objects import Json, timestamp
from .chart import Chart
from .session import Session


@dataclass(frozen=True)
class Installed:
    # Of the newest revision.
    status: str
    revision: int
    # The newest revision that succeeded. Where there is one, the chart, values and objects are its own.
    good_revision: int | None
    chart: Chart
    values: Json
    objects: list[Json]

    @property
    def is_pending(self) -> bool:
        return self.status.startswith("pending-")


def read_installed(session: Session, name: str, namespace: str) -> Installed | None:
    history = _settled_history(session, name, namespace)
    if not history or history[-1]["status"] == "uninstalled":
        return None
    newest = history[-1]
    # A failed rollback leaves no revision `deployed`.
    good = _newest_with(history, "deployed") or _newest_with(history, "superseded")
    base = good or newest
    return Installed(
        status=newest["status"],
        revision=newest["revision"],
        good_revision=good["revision"] if good else None,
        chart=Chart(*versions.split_chart(base["chart"])),
        values=session.helm.values(name, namespace, base["revision"]),
        objects=session.helm.manifest(name, namespace, base["revision"]),
    )


def _newest_with(history: list[Json], status: str) -> Json | None:
    return next((entry for entry in reversed(history) if entry["status"] == status), None)


def _settled_history(session: Session, name: str, namespace: str) -> list[Json]:
    """A pending release may be someone's upgrade under way. It counts as abandoned once it is `wait_timeout` old."""
    started = time.time()
    while history := session.helm.history(name, namespace):
        # Another machine's clock may be ahead of ours.
        age = time.time() - min(timestamp(history[-1]["updated"]), started)
        if not history[-1]["status"].startswith("pending-") or age > session.waiting.timeout:
            break
        time.sleep(1)
    return history
