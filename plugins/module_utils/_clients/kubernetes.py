"""The one Kubernetes client. It speaks raw JSON, which costs a fifth of the package's models or less."""

from __future__ import annotations

import json
import random
import time
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote, urlencode

from .._domain.objects import Json
from .._domain.wording import listing
from .._errors import GpuCommonsError, StaleReadError
from .kubeconfig import Connection

FIELD_MANAGER = "gpu-commons"
PAGE_SIZE = 500
CONNECT_TIMEOUT, READ_TIMEOUT = 10, 30
ATTEMPTS = 5
LONGEST_RETRY_PAUSE = 10
_PASSING_FAULTS = (429, 500, 502, 503, 504)
_METHODS = {"get": "GET", "list": "GET", "create": "POST", "patch": "PATCH", "delete": "DELETE"}


@dataclass(frozen=True)
class Resource:
    plural: str
    group: str = ""
    version: str = "v1"
    namespace: str | None = None

    def within(self, namespace: str | None) -> Resource:
        return replace(self, namespace=namespace)

    def path(self, name: str | None = None) -> str:
        root = f"/apis/{self.group}/{self.version}" if self.group else f"/api/{self.version}"
        scope = f"/namespaces/{quote(self.namespace, safe='')}" if self.namespace else ""
        return f"{root}{scope}/{self.plural}" + (f"/{quote(name, safe='')}" if name else "")

    def permission(self, verb: str) -> str:
        kind = f"{self.plural}.{self.group}" if self.group else self.plural
        return f"{verb} {kind}" + (f" in namespace {self.namespace}" if self.namespace else "")


NODES = Resource("nodes")
PODS = Resource("pods")
NAMESPACES = Resource("namespaces")
CONFIG_MAPS = Resource("configmaps")
SECRETS = Resource("secrets")
SERVICES = Resource("services")
DAEMON_SETS = Resource("daemonsets", "apps")
DEPLOYMENTS = Resource("deployments", "apps")
STATEFUL_SETS = Resource("statefulsets", "apps")
_ACCESS_REVIEWS = Resource("selfsubjectaccessreviews", "authorization.k8s.io")


class NotFoundError(GpuCommonsError):
    pass


class ForbiddenError(GpuCommonsError):
    pass


class Kubernetes:
    def __init__(self, connection: Connection) -> None:
        api_client = connection.api_client()
        self._settings = api_client.configuration
        # The layers above the connection pool changed their signatures between versions 30 and 37.
        self._pool = api_client.rest_client.pool_manager
        self.server: str = self._settings.host.rstrip("/")
        if not self._settings.verify_ssl:
            warnings.filterwarnings("ignore", "Unverified HTTPS request")

    def check_login(self) -> None:
        """Any user who is logged in may ask which API versions there are."""
        self._answer(self._send("GET", f"{self.server}/api", None), "get /api")

    def get(self, resource: Resource, name: str) -> Json | None:
        try:
            return self._request("get", resource, name)
        except NotFoundError:
            return None

    def each(self, resource: Resource, labels: str = "", fields: str = "") -> Iterator[Json]:
        """A page at a time. A kind that the server does not know has no objects."""
        query = {"limit": str(PAGE_SIZE), "labelSelector": labels, "fieldSelector": fields}
        while True:
            try:
                page = self._request("list", resource, query=query)
            except NotFoundError:
                if resource.group:
                    return
                raise
            yield from page.get("items") or []
            query["continue"] = page.get("metadata", {}).get("continue")
            if not query["continue"]:
                return

    def serves(self, resource: Resource) -> bool:
        try:
            self._answer(
                self._send("GET", f"{self.server}/apis/{resource.group}/{resource.version}", None), "get /apis"
            )
        except NotFoundError:
            return False
        return True

    def apply(self, resource: Resource, body: Json) -> Json:
        """A server-side apply, which takes over each field that it names."""
        url = f"{self.server}{resource.path(body['metadata']['name'])}?fieldManager={FIELD_MANAGER}&force=true"
        return self._answer(
            self._send("PATCH", url, body, "application/apply-patch+yaml"), resource.permission("patch")
        )

    def create(self, resource: Resource, body: Json) -> Json:
        return self._request("create", resource, body=body, query={"fieldManager": FIELD_MANAGER})

    def patch(self, resource: Resource, name: str, changes: Json) -> Json:
        """A merge patch. With a resourceVersion in it, a write of someone else's in between is a StaleReadError."""
        return self._request("patch", resource, name, changes, {"fieldManager": FIELD_MANAGER})

    def delete(self, resource: Resource, item: Json) -> None:
        """Deletes this very object, and never a newer one of the same name."""
        try:
            self._request(
                "delete", resource, item["metadata"]["name"], {"preconditions": {"uid": item["metadata"]["uid"]}}
            )
        except (NotFoundError, StaleReadError):
            return

    def require(self, permissions: Iterable[tuple[str, Resource, str | None]]) -> None:
        """Refuses unless each (verb, resource, name) is allowed, so that no run stops halfway for lack of one."""
        missing = []
        for verb, resource, name in dict.fromkeys(permissions):
            asked = {"verb": verb, "group": resource.group, "resource": resource.plural}
            scope = {"namespace": resource.namespace or "", "name": name or ""}
            review = self._request("create", _ACCESS_REVIEWS, body={"spec": {"resourceAttributes": asked | scope}})
            if not review["status"]["allowed"]:
                missing.append(resource.permission(verb))
        if missing:
            raise _forbidden(listing(missing))

    def _request(
        self,
        verb: str,
        resource: Resource,
        name: str | None = None,
        body: Json | None = None,
        query: dict[str, str] | None = None,
    ) -> Json:
        parameters = urlencode({key: value for key, value in (query or {}).items() if value})
        url = f"{self.server}{resource.path(name)}?{parameters}".rstrip("?")
        return self._answer(self._send(_METHODS[verb], url, body), resource.permission(verb))

    def _answer(self, response: Any, operation: str) -> Json:
        try:
            answer = dict(json.loads(response.data))
        except (ValueError, TypeError):
            answer = None
        if response.status < 300 and answer is not None:
            return answer
        message = (answer or {}).get("message") or "the reply is not Kubernetes' JSON"
        raise self._translate(response.status, str(message), operation)

    def _send(self, method: str, url: str, body: Json | None, content_type: str | None = None) -> Any:
        """A write is safe to send twice: a patch states the end result, and the others have a precondition."""
        from urllib3 import Timeout
        from urllib3.exceptions import HTTPError, SSLError

        for attempt in range(1, ATTEMPTS + 1):
            pause = 0.1 * 2**attempt * random.uniform(0.5, 1)
            try:
                response = self._pool.request(
                    method,
                    url,
                    body=None if body is None else json.dumps(body).encode(),
                    headers=self._headers(method) | ({"Content-Type": content_type} if content_type else {}),
                    timeout=Timeout(connect=CONNECT_TIMEOUT, read=READ_TIMEOUT),
                    retries=False,
                )
            except (HTTPError, OSError) as error:
                if isinstance(error, SSLError) and "EOF" not in str(error):
                    remedy = "Give the cluster's CA certificate as ca_cert, or in the kubeconfig."
                    raise GpuCommonsError(f"TLS with {self.server} failed: {error}.", remedy) from error
                if attempt == ATTEMPTS:
                    remedy = "Check that the cluster runs, and that kubeconfig, context or host point at it."
                    reason = error.__cause__ or error
                    raise GpuCommonsError(
                        f"The API server {self.server} cannot be reached: {reason}.", remedy
                    ) from error
            else:
                if response.status not in _PASSING_FAULTS or attempt == ATTEMPTS:
                    break
                asked = response.headers.get("Retry-After", "")
                pause = min(int(asked), LONGEST_RETRY_PAUSE) if asked.isdecimal() else pause
            time.sleep(pause)
        return response

    def _headers(self, method: str) -> dict[str, str]:
        # Asked for each time, since this is what renews an exec plugin's token.
        login = {item["key"]: item["value"] for item in self._settings.auth_settings().values() if item["value"]}
        content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        return {"Accept": "application/json", "Content-Type": content_type, "User-Agent": FIELD_MANAGER, **login}

    def _translate(self, status: int, message: str, operation: str) -> GpuCommonsError:
        if status == 401 or "system:anonymous" in message:
            remedy = "Renew the token in the kubeconfig, or in api_key."
            return GpuCommonsError(f"The API server {self.server} did not accept the login (HTTP {status}).", remedy)
        if status == 403 and " cannot " in message:
            return _forbidden(operation)
        cause = f"The API server {self.server} answered HTTP {status} to '{operation}': {message}."
        if status in (409, 410):
            return StaleReadError(cause, "Something else keeps changing it. Run again once that has ended.")
        if status == 404:
            return NotFoundError(cause, "Check that this is the right cluster, and run again.")
        return GpuCommonsError(cause, "Put that right, and run again.")


def _forbidden(permissions: str) -> ForbiddenError:
    return ForbiddenError(f"This login lacks the permission to {permissions}.", "Grant it, or use another login.")
