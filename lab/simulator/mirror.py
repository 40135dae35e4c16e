"""A copy of the cluster's objects, kept current by watches."""

import queue
import threading
import time

import urllib3

from lab.api import NODES, PODS, POLICIES, Api, ApiError, Json
from lab.crds import CERT_MANAGER

COLLECTIONS = {
    "Node": NODES,
    "Pod": PODS,
    "ConfigMap": "/api/v1/configmaps",
    "Service": "/api/v1/services",
    "DaemonSet": "/apis/apps/v1/daemonsets",
    "ClusterPolicy": POLICIES,
    "RuntimeClass": "/apis/node.k8s.io/v1/runtimeclasses",
    "PersistentVolumeClaim": "/api/v1/persistentvolumeclaims",
    "Ingress": "/apis/networking.k8s.io/v1/ingresses",
    **{kind: f"/apis/cert-manager.io/v1/{kind.lower()}s" for kind in CERT_MANAGER},
}


class Mirror:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._objects: dict[str, dict[tuple[str, str], Json]] = {kind: {} for kind in COLLECTIONS}
        self._events: queue.SimpleQueue[tuple[str, Json]] = queue.SimpleQueue()
        for kind in COLLECTIONS:
            threading.Thread(target=self._follow, args=(kind,), daemon=True).start()

    def all(self, kind: str) -> list[Json]:
        return list(self._objects[kind].values())

    def get(self, kind: str, namespace: str, name: str) -> Json | None:
        return self._objects[kind].get((namespace, name))

    def write(self, method: str, path: str, body: Json | None = None) -> None:
        """A write that loses a race is dropped: the next tick sees the newer state."""
        try:
            answer = self._api.send(method, path, body)
        except ApiError as error:
            # 403 and 405 come from a kind that is being deleted.
            if error.status not in (403, 404, 405, 409):
                raise
        else:
            if answer["kind"] in COLLECTIONS:
                self._store(answer["kind"], answer, deleted=method == "DELETE")

    def catch_up(self) -> None:
        while not self._events.empty():
            kind, event = self._events.get()
            if event["type"] == "LISTED":
                self._objects[kind] = {_key(item): item for item in event["items"]}
            else:
                self._store(kind, event["object"], deleted=event["type"] == "DELETED")

    def _store(self, kind: str, item: Json, deleted: bool) -> None:
        known = self._objects[kind].get(_key(item))
        if known and int(known["metadata"]["resourceVersion"]) > int(item["metadata"]["resourceVersion"]):
            return
        if deleted:
            self._objects[kind].pop(_key(item), None)
        else:
            self._objects[kind][_key(item)] = item

    def _follow(self, kind: str) -> None:
        while True:
            try:
                listing = self._api.get(COLLECTIONS[kind])
                self._events.put((kind, {"type": "LISTED", "items": listing["items"]}))
                for event in self._api.watch(COLLECTIONS[kind], listing["metadata"]["resourceVersion"]):
                    if event.get("type") not in ("ADDED", "MODIFIED", "DELETED"):
                        break
                    self._events.put((kind, event))
            except urllib3.exceptions.HTTPError:
                time.sleep(0.3)
            except ApiError:
                # The kind's CRD is not installed.
                self._events.put((kind, {"type": "LISTED", "items": []}))
                time.sleep(0.3)


def _key(item: Json) -> tuple[str, str]:
    return item["metadata"].get("namespace", ""), item["metadata"]["name"]
