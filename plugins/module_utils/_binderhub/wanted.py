"""The options of binderhub_release, read and checked."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from .._domain import masking, typed, values
from .._domain.hub import access, graphics, images
from .._domain.hub.settings import Settings
from .._domain.objects import Json
from .._errors import GpuCommonsError
from .._helm.chart import ChartSource
from .._helm.release import release_name
from .certificates import KeyPair
from .discovery import CHART_NAME

CHART_REPOSITORY = "https://jupyterhub.github.io/helm-chart"
CHART_VERSION = "1.0.0-0.dev.git.3941.h9056a226"


@dataclass(frozen=True)
class WantedHub:
    name: str | None
    namespace: str | None
    adopt: bool
    source: ChartSource
    capacity: list[Json] | None
    settings: Settings
    key_pair: KeyPair | None
    vaulted_texts: Collection[str] = field(repr=False)

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> WantedHub:
        files = options["values_files"]
        if files and not all(isinstance(item, dict) for item in files):
            raise GpuCommonsError(
                "values_files: the files were not read.", "Call the module as a task, by its full name."
            )
        contents = None if files is None else values.merged(*(item["values"] for item in files))
        # `host` is the API server's here, as in every Kubernetes module.
        given = {name: options[name] for name in Settings.names()} | {
            "host": options["binder_host"],
            "values_files": contents,
        }
        return cls(
            name=options["name"] and release_name("name", options["name"]),
            namespace=options["namespace"] and typed.dns_label("namespace", options["namespace"]),
            adopt=options["adopt"],
            source=ChartSource.with_default(options, CHART_NAME, CHART_REPOSITORY),
            capacity=options["capacity"],
            settings=Settings.read(given),
            key_pair=KeyPair.from_options(options["tls_certificate"], options["tls_key"]),
            vaulted_texts=masking.texts_in([item["vaulted"] for item in files or []]),
        )

    def check_without_cluster(self) -> None:
        """The settings are taken as complete. An adopted hub's may lean on its own values, which cannot be seen."""
        if not self.adopt:
            access.check(self.settings, is_own=True)
            images.check(self.settings, {})
            graphics.check(self.settings)
