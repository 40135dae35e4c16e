"""A hub's settings: the role's variables without their prefix."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from ..._errors import BadOptionError, GpuCommonsError
from .. import typed, values
from ..objects import Json
from ..wording import suggestion
from . import spawner

_LABEL = r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
_HOST = rf"{_LABEL}(\.{_LABEL})*"
# The chart's schema checks the rest of the user's values, but we read these first.
_READ_BY_US: dict[str, type] = {
    f"{spawner.SINGLEUSER}.extraResource.limits": dict,
    f"{spawner.SINGLEUSER}.nodeSelector": dict,
    "config.BinderHub.hub_url": str,
    "config.BinderHub.image_prefix": str,
    "ingress.hosts": list,
}


@dataclass(frozen=True)
class Address:
    host: str
    # Only where the user wrote one.
    scheme: str | None


def _address(option: str, value: object) -> Address:
    match = re.fullmatch(rf"((?P<scheme>https?)://)?(?P<host>{_HOST})\.?/?", typed.text(value).lower())
    if not match or match["host"].replace(".", "").isdecimal():
        remedy = "Give a DNS name like binder.example.org, with no port or path."
        raise BadOptionError(option, value, "is not a host name", remedy)
    return Address(match["host"], match["scheme"])


def _image_prefix(option: str, value: object) -> str:
    prefix = typed.text(value)
    if not re.fullmatch(rf"{_HOST}(:\d+)?(/[a-z0-9][a-z0-9._-]*)*/([a-z0-9][a-z0-9._-]*)?", prefix.replace("_", "-")):
        remedy = "Write it in lower case and with no scheme, like registry.example.org/binder/r2d- or account/r2d-."
        raise BadOptionError(option, value, "cannot begin an image's name", remedy)
    return prefix


def _registry_url(option: str, value: object) -> str:
    url = typed.text(value)
    if not re.fullmatch(r"(https?://)?[\w.-]+(:\d+)?(/[\w./-]*)?", url):
        # The value is not shown, since a login may be part of it.
        raise GpuCommonsError(f"{option}: the value is not a plain URL.", "Write it like https://registry.example.org.")
    return url if "://" in url else f"https://{url}"


def _mapping(option: str, value: object) -> Json:
    if not isinstance(value, Mapping):
        raise GpuCommonsError(f"{option}: the value is not a dict.", "Give names and their values.")
    return dict(value)


def _environment(option: str, value: object) -> dict[str, str]:
    variables = _mapping(option, value)
    for name, content in variables.items():
        if not re.fullmatch(r"[A-Za-z_][\w.-]*", str(name), re.ASCII):
            raise BadOptionError(option, name, "cannot name an environment variable", "Use letters, digits and '_'.")
        if not isinstance(content, str | int | float):
            raise BadOptionError(option, name, "has a value that is not text", "Quote the value.")
    return {name: spawner.literal_variable(content) for name, content in variables.items()}


def _own_values(option: str, value: object) -> Json:
    tree = _mapping(option, value)
    for path, kind in _READ_BY_US.items():
        if not isinstance(values.get(tree, path), kind | None):
            raise GpuCommonsError(
                f"{option}: {path} is not a {kind.__name__}.", "Give it as the chart's reference does."
            )
    return spawner.mended(tree)


def _setting(read: Callable[[str, Any], object]) -> Any:
    return field(default=None, repr=False, metadata={"read": read})


@dataclass(frozen=True)
class Settings:
    """None means left out."""

    pools: list[str] | None = _setting(lambda _option, value: typed.names(value))
    host: Address | None = _setting(_address)
    hub_host: Address | None = _setting(_address)
    ingress_class: str | None = _setting(lambda option, value: typed.dns_label(option, value, dots=True))
    image_prefix: str | None = _setting(_image_prefix)
    registry_url: str | None = _setting(_registry_url)
    registry_username: str | None = _setting(lambda _option, value: str(value).strip())
    registry_password: str | None = _setting(lambda _option, value: str(value))
    builder: str | None = _setting(lambda option, value: typed.choice(option, value, {"dind": "dind", "pink": "pink"}))
    session_cpu: float | None = _setting(typed.cpu_cores)
    session_cpu_guarantee: float | None = _setting(typed.cpu_cores)
    session_memory: int | None = _setting(typed.memory_bytes)
    session_memory_guarantee: int | None = _setting(typed.memory_bytes)
    session_shm: int | None = _setting(typed.memory_bytes)
    session_env: dict[str, str] | None = _setting(_environment)
    cull_max_age: int | None = _setting(typed.seconds)
    cull_timeout: int | None = _setting(lambda option, value: typed.seconds(option, value, 1))
    # The files' content, merged in order.
    values_files: Json | None = _setting(_own_values)
    extra_values: Json | None = _setting(_own_values)

    @classmethod
    def names(cls) -> list[str]:
        return [item.name for item in fields(cls)]

    @classmethod
    def read(cls, given: Mapping[str, Any], shown_as: Mapping[str, str] | None = None) -> Settings:
        """`shown_as` has the name by which the caller knows a setting, where that differs."""
        readers = {item.name: item.metadata["read"] for item in fields(cls)}
        for name in given:
            if name not in readers:
                raise BadOptionError(
                    "settings", name, "is not a setting", suggestion(str(name).removeprefix("binderhub_"), readers)
                )
        present = {name: value for name, value in given.items() if value is not None and str(value).strip()}
        settings = cls(
            **{name: readers[name]((shown_as or {}).get(name, name), value) for name, value in present.items()}
        )
        if settings.host and settings.hub_host and settings.host.host == settings.hub_host.host:
            raise BadOptionError(
                "hub_host", given["hub_host"], "is BinderHub's own host name too", "Give the two their own names."
            )
        return settings
