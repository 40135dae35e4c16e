"""The requests that the API server saw from playbooks."""

import json
from dataclasses import dataclass
from pathlib import Path

from lab.api import Json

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

    @classmethod
    def of(cls, event: Json) -> "Request":
        subject = event.get("objectRef", {})
        return cls(event["verb"], subject.get("resource", ""), subject.get("name", ""), event["requestURI"])

    @property
    def is_write(self) -> bool:
        # An access review is sent as a POST, but asks a question and stores nothing.
        return self.verb not in ("get", "list", "watch") and self.resource != "selfsubjectaccessreviews"


class Recorder:
    """Reads the audit log from the moment that it was made."""

    def __init__(self, folder: Path) -> None:
        self.log = folder / LOG
        self.log.touch()
        self.start = self.log.stat().st_size

    def requests(self, start: int | None = None, end: int | None = None) -> list[Request]:
        """`start` and `end` are lengths that the log had."""
        start = self.start if start is None else start
        with self.log.open("rb") as log:
            log.seek(start)
            lines = log.read(-1 if end is None else end - start).split(b"\n")[:-1]
        return [Request.of(json.loads(line)) for line in lines]

    def writes(self) -> list[Request]:
        return [request for request in self.requests() if request.is_write]
