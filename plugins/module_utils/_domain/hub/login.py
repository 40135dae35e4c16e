"""Login through GitHub or any OAuth provider: about nine settings that must agree."""

from __future__ import annotations

from ..._errors import BadOptionError
from ..objects import Json
from ..values import at, get, merged
from .settings import Settings
from .situation import Situation
from .spawner import SINGLEUSER

HUB_CONFIG = "jupyterhub.hub.config"
AUTHENTICATOR = f"{HUB_CONFIG}.JupyterHub.authenticator_class"
COMMAND = f"{SINGLEUSER}.cmd"
LOGIN_COMMAND = "jupyterhub-singleuser"
# Each way's short name in JupyterHub, and its class.
_WAYS = {"github": ("github", "GitHubOAuthenticator"), "oauth": ("generic-oauth", "GenericOAuthenticator")}
_ENDPOINTS = ("authorize_url", "token_url", "userdata_url")


def secret_layer(settings: Settings) -> Json:
    way = _WAYS.get(settings.login or "")
    return at(f"{HUB_CONFIG}.{way[1]}.client_secret", settings.login_client_secret) if way else {}


def layer(situation: Situation, binder_url: str | None, hub_url: str | None) -> Json:
    settings = situation.settings
    if settings.login is None:
        return {}
    if settings.login == "none":
        return merged(_switch(False), at(AUTHENTICATOR, "null"))
    short_name, authenticator = _WAYS[settings.login]
    _check(situation, authenticator, has_urls=bool(binder_url and hub_url))
    provider = {
        "client_id": settings.login_client_id,
        "oauth_callback_url": f"{str(hub_url).rstrip('/')}/hub/oauth_callback",
        "allowed_users": settings.login_users,
        "admin_users": settings.login_admins,
        "allow_all": settings.login_allow_all,
        # Otherwise whoever has logged in once stays allowed after leaving the lists.
        "allow_existing_users": False,
        **(_github(settings) if settings.login == "github" else _generic(settings)),
    }
    service = {
        "oauth_client_id": "service-binderhub",
        "oauth_no_confirm": True,
        "oauth_redirect_uri": f"{binder_url}/oauth_callback",
    }
    return merged(
        _switch(True),
        at(AUTHENTICATOR, short_name),
        at(f"{HUB_CONFIG}.JupyterHub.redirect_to_server", False),
        at(f"{HUB_CONFIG}.{authenticator}", {name: value for name, value in provider.items() if value is not None}),
        at("jupyterhub.hub.services.binder", service),
        at("jupyterhub.hub.loadRoles.user.scopes", ["self", "access:services!service=binder"]),
        at(COMMAND, LOGIN_COMMAND),
    )


def _switch(is_on: bool) -> Json:
    return merged(
        at("config.BinderHub.auth_enabled", is_on),
        at(f"{HUB_CONFIG}.BinderSpawner.auth_enabled", is_on),
        # An anonymous visitor's user is made for one session.
        at("jupyterhub.cull.users", not is_on),
    )


def _github(settings: Settings) -> Json:
    return {"allowed_organizations": settings.login_groups, "scope": ["read:org"]} if settings.login_groups else {}


def _generic(settings: Settings) -> Json:
    groups = {
        "allowed_groups": settings.login_groups,
        "manage_groups": True,
        "auth_state_groups_key": "oauth_user.groups",
    }
    return {
        **{name: getattr(settings, f"login_{name}") for name in _ENDPOINTS},
        "username_claim": settings.login_username_claim or "preferred_username",
        "scope": ["openid", "profile", "email"],
        **(groups if settings.login_groups else {}),
    }


def _check(situation: Situation, authenticator: str, has_urls: bool) -> None:
    settings = situation.settings
    needed = ["client_id", "client_secret", *(_ENDPOINTS if settings.login == "oauth" else ())]
    present = get(situation.plain, f"{HUB_CONFIG}.{authenticator}") or {}
    if missing := [f"login_{name}" for name in needed if not (getattr(settings, f"login_{name}") or present.get(name))]:
        raise BadOptionError(
            "login", settings.login, f"needs {', '.join(missing)}", "Take them from the provider's application."
        )
    lists = (settings.login_users, settings.login_groups, settings.login_admins, settings.login_allow_all)
    if not any(lists) and not any(value for name, value in present.items() if name.startswith("allow")):
        remedy = "Give login_users, login_groups or login_admins, or set login_allow_all: true."
        raise BadOptionError("login", settings.login, "would let nobody in", remedy)
    if not has_urls:
        remedy = "Give host and hub_host, since the provider must know where to send users back to."
        raise BadOptionError("login", settings.login, "needs the hub's two addresses", remedy)
