"""Which chart a release is to have."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .._clients.helm import Helm, HelmError
from .._domain import typed, versions
from .._errors import BadOptionError, MissingPrerequisiteError

CHART_OPTIONS: dict[str, Any] = {
    "chart": {"type": "str"},
    "chart_repo_url": {"type": "str"},
    "chart_version": {"type": "raw"},
}


@dataclass(frozen=True)
class Chart:
    name: str
    version: str

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    def is_same(self, other: Chart) -> bool:
        return self.name == other.name and versions.is_same(self.version, other.version)


@dataclass(frozen=True)
class ChartSource:
    reference: str
    repo_url: str | None
    version: str | None

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> ChartSource:
        version = options["chart_version"]
        if not isinstance(version, str | None):
            raise BadOptionError("chart_version", version, "is a number, so 1.10 cannot be told from 1.1", "Quote it.")
        repo_url = options["chart_repo_url"]
        return cls(options["chart"].strip(), repo_url and repo_url.strip(), version and typed.text(version))

    @classmethod
    def with_default(cls, options: Mapping[str, Any], name: str, repo_url: str) -> ChartSource:
        chart = (options["chart"] or name).strip()
        repository = options["chart_repo_url"] or (repo_url if chart == name else None)
        return cls.from_options({**options, "chart": chart, "chart_repo_url": repository})

    @property
    def local_path(self) -> str | None:
        path = os.path.expanduser(self.reference)
        is_path = os.path.exists(path) or path.startswith(("/", ".")) or (path.endswith(".tgz") and "://" not in path)
        return os.path.abspath(path) if is_path and not self.repo_url else None

    def is_known_to_be(self, installed: Chart) -> bool:
        """True where that can be told without a download, so that a run with no change needs no repository."""
        named = Chart(self.reference.rpartition("/")[2], self.version or installed.version)
        return self.local_path is None and named.is_same(installed)

    def fetch(self, helm: Helm, usual_version: str | None) -> tuple[Chart, str]:
        """The chart and its path. A repository is asked for `usual_version` unless a version was given."""
        path = self.local_path
        if path and not os.path.exists(path):
            raise MissingPrerequisiteError(f"chart: there is no file or folder {path}.", "Give the chart's full path.")
        try:
            path = path or helm.pull(self.reference, self.repo_url, self.version or usual_version)
            metadata = helm.chart_metadata(path)
        except HelmError as error:
            problem = f"cannot be loaded: {error.cause.rstrip('.')}"
            raise BadOptionError(
                "chart", self.reference, problem, "Check chart, chart_repo_url and chart_version."
            ) from error
        chart = Chart(metadata["name"], metadata["version"])
        if self.version and versions.is_exact(self.version) and not versions.is_same(self.version, chart.version):
            problem = f"is not the version of the chart at {self.reference}, which is {chart.version}"
            raise BadOptionError("chart_version", self.version, problem, "Give that version, or another chart.")
        return chart, path
