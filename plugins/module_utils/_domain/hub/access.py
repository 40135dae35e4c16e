"""How browsers reach the hub: ingress, load balancers or node ports, and TLS."""

from __future__ import annotations

from dataclasses import dataclass
from urllib.parse import urlsplit

from ..._errors import BadOptionError, GpuCommonsError
from ..objects import Json
from ..values import at, get, merged
from .readers import Address
from .settings import Settings
from .situation import Situation

HUB_URL = "config.BinderHub.hub_url"
INGRESS, LOAD_BALANCER, NODE_PORT = "ingress", "load-balancer", "node-port"
NODE_PORTS = (30080, 30081)
OWN_TLS_SECRET = "binderhub-tls"
OWN_ISSUER = "gpu-commons-letsencrypt"
# By default nginx cuts off a quiet build after a minute, and uploads at 1 MB. Traefik has neither limit.
_NGINX = {
    "nginx.ingress.kubernetes.io/proxy-body-size": "0",
    "nginx.ingress.kubernetes.io/proxy-read-timeout": "3600",
    "nginx.ingress.kubernetes.io/proxy-buffering": "off",
}


@dataclass(frozen=True)
class _Half:
    """BinderHub or JupyterHub, which are reached in the same way."""

    ingress: str
    service: str
    node_port_path: str
    address: Address | None
    reserved_ip: str | None
    node_port: int
    found_address: str | None


def exposure(settings: Settings, is_own: bool) -> str | None:
    """None leaves an adopted hub's services as they are."""
    return settings.exposure or (INGRESS if is_own and (settings.host or settings.hub_host) else None)


def tls_secrets(settings: Settings) -> list[str]:
    """The Secrets of BinderHub's ingress and of JupyterHub's."""
    if settings.tls == "cert-manager":
        return ["binder-certificate", "hub-certificate"]
    return [settings.tls_secret or OWN_TLS_SECRET] * 2 if settings.tls == "certificate" else []


def check(settings: Settings, is_own: bool) -> None:
    way = exposure(settings, is_own)
    if way == INGRESS:
        _check_host_names(settings)
    if tls_secrets(settings) and (way not in (INGRESS, None) or not (settings.host and settings.hub_host)):
        remedy = "Give host and hub_host with exposure: ingress, or let a proxy in front do TLS (tls: proxy)."
        raise BadOptionError("tls", settings.tls, "needs an ingress with two host names", remedy)
    if settings.tls == "cert-manager" and not (settings.tls_issuer or settings.tls_email):
        remedy = "Give tls_email for Let's Encrypt, or the name of a ClusterIssuer as tls_issuer."
        raise BadOptionError("tls", settings.tls, "has no issuer", remedy)
    if settings.tls == "proxy" and not settings.hub_host:
        raise BadOptionError(
            "tls", settings.tls, "needs hub_host", "Give the name at which the proxy serves JupyterHub."
        )
    if way == NODE_PORT and (settings.node_port or NODE_PORTS[0]) == (settings.hub_node_port or NODE_PORTS[1]):
        raise BadOptionError(
            "hub_node_port", settings.hub_node_port, "is node_port too", "Give the two their own ports."
        )


def layer(situation: Situation) -> Json:
    binder, hub = _halves(situation)
    return merged(at(HUB_URL, hub_url(situation)), _reach(situation, binder, 0), _reach(situation, hub, 1))


def binder_url(situation: Situation) -> str | None:
    return _url(situation, _halves(situation)[0]) or (
        None if situation.settings.exposure else ingress_url(situation.installed)
    )


def ingress_url(installed: Json) -> str | None:
    """Of a hub whose ingress was set up by hand."""
    hosts = get(installed, "ingress.enabled") and get(installed, "ingress.hosts")
    return f"{urlsplit(get(installed, HUB_URL) or '').scheme or 'http'}://{hosts[0]}" if hosts else None


def hub_url(situation: Situation) -> str | None:
    url, present = _url(situation, _halves(situation)[1]), urlsplit(get(situation.installed, HUB_URL) or "")
    if url and not exposure(situation.settings, situation.is_own) and present.hostname == urlsplit(url).hostname:
        # An adopted hub keeps its port and path.
        return present._replace(scheme=urlsplit(url).scheme).geturl()
    return url


def _check_host_names(settings: Settings) -> None:
    for option, address in (("host", settings.host), ("hub_host", settings.hub_host)):
        if address and address.is_ip:
            remedy = "Give a DNS name, or set exposure to load-balancer or node-port."
            raise BadOptionError(option, address.host, "is an address, and an ingress routes by name", remedy)
        if address and address.scheme and settings.tls and (address.scheme == "http") != (settings.tls == "none"):
            raise BadOptionError(
                option, settings.as_typed[option], f"contradicts tls: {settings.tls}", "Leave its scheme out."
            )
    if settings.host and settings.hub_host and settings.host.host == settings.hub_host.host:
        raise GpuCommonsError(f"host and hub_host are both {settings.host.host!r}.", "Give the two their own names.")


def _halves(situation: Situation) -> tuple[_Half, _Half]:
    settings, facts = situation.settings, situation.facts
    binder_port, hub_port = settings.node_port or NODE_PORTS[0], settings.hub_node_port or NODE_PORTS[1]
    return (
        _Half(
            "ingress",
            "service",
            "nodePort",
            settings.host,
            settings.load_balancer_ip,
            binder_port,
            facts.binder_address,
        ),
        _Half(
            "jupyterhub.ingress",
            "jupyterhub.proxy.service",
            "nodePorts.http",
            settings.hub_host,
            settings.hub_load_balancer_ip,
            hub_port,
            facts.hub_address,
        ),
    )


def _scheme(situation: Situation, address: Address | None) -> str:
    if situation.settings.tls:
        return "http" if situation.settings.tls == "none" else "https"
    written = [item.scheme for item in (address, situation.settings.hub_host) if item and item.scheme]
    # A hub that is reached over HTTPS stays so.
    return next(iter(written), None) or urlsplit(get(situation.installed, HUB_URL) or "").scheme or "http"


def _url(situation: Situation, half: _Half) -> str | None:
    way = exposure(situation.settings, situation.is_own)
    reserved = half.reserved_ip if way == LOAD_BALANCER else None
    host = half.address.host if half.address else reserved or half.found_address
    scheme = _scheme(situation, half.address)
    port = f":{half.node_port}" if way == NODE_PORT and scheme == "http" else ""
    return f"{scheme}://{host}{port}" if host else None


def _reach(situation: Situation, half: _Half, position: int) -> Json:
    settings, way = situation.settings, exposure(situation.settings, situation.is_own)
    if way in (LOAD_BALANCER, NODE_PORT):
        details = (
            at("loadBalancerIP", half.reserved_ip) if way == LOAD_BALANCER else at(half.node_port_path, half.node_port)
        )
        kind = "LoadBalancer" if way == LOAD_BALANCER else "NodePort"
        return merged(at(half.service, {"type": kind, **details}), at(f"{half.ingress}.enabled", False))
    secrets = tls_secrets(settings)
    if not half.address or not (way or secrets or get(situation.installed, f"{half.ingress}.enabled")):
        return {}

    present_hosts = get(situation.installed, f"{half.ingress}.hosts") or []
    hosts = present_hosts if not way and half.address.host in present_hosts else [half.address.host]
    issuer = (
        {"cert-manager.io/cluster-issuer": settings.tls_issuer}
        if settings.tls_issuer
        else {"cert-manager.io/issuer": OWN_ISSUER}
    )
    ingress = merged(
        {"enabled": True, "hosts": hosts},
        at("ingressClassName", settings.ingress_class),
        at("annotations", _NGINX if way else None),
        at("annotations", issuer if settings.tls == "cert-manager" else None),
        at("tls", [{"hosts": hosts, "secretName": secrets[position]}] if secrets else None),
    )
    return merged(at(half.ingress, ingress), at(f"{half.service}.type", "ClusterIP" if way else None))
