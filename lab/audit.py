"""The requests that the API server saw from playbooks."""

import json
from dataclasses import dataclass
from pathlib import Path

LOG = "audit.log"
POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived", "ResponseStarted"],
    "rules": [{"level": "Metadata", "users": ["admin", "guest"]}, {"level": "None"}],
}


@dataclass(frozen=True)
class Request:
    verb: str
    resource: str
    name: str
    uri: str

    @property
    def is_write(self) -> bool:
        # An access review is sent as a POST, but asks a question and stores nothing.
        return self.verb not in ("get", "list", "watch") and self.resource != "selfsubjectaccessreviews"


class Recorder:
    """Reads the audit log from the moment that it was made."""

    def __init__(self, folder: Path) -> None:
        self._log = folder / LOG
        self._start = self._log.stat().st_size if self._log.exists() else 0

    def requests(self) -> list[Request]:
        if not self._log.exists():
            return []
        with self._log.open("rb") as log:
            log.seek(self._start)
            events = [json.loads(line) for line in log if line.endswith(b"\n")]
        return [
            Request(
                event["verb"],
                event.get("objectRef", {}).get("resource", ""),
                event.get("objectRef", {}).get("name", ""),
                event["requestURI"],
            )
            for event in events
        ]

    def writes(self) -> list[Request]:
        return [request for request in self.requests() if request.is_write]
