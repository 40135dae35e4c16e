"""Python that runs in the hub or in a session. Data enters it only as a JSON string, so users' text stays text."""

from __future__ import annotations

import json
from collections.abc import Sequence

from ..objects import Json

# Run in the hub. A session is a CPU session until a rule matches, so a fault here gives away no GPU.
_GPU_BY_REPOSITORY = """\
def _gpu_commons_install_hook(rules, earlier_hook):
    import copy
    import re

    def hook(spawner):
        # A user's spawner can be started again, for another repository.
        untouched = spawner.__dict__.setdefault("_gpu_commons_untouched", {})
        for trait, value in untouched.items():
            setattr(spawner, trait, copy.copy(value))
        url = spawner.user_options.get("repo_url", "")
        rule = next((rule for rule in rules if re.match(rule["url"], url, re.IGNORECASE)), None)
        for trait, added in rule["traits"].items() if rule else ():
            present = untouched.setdefault(trait, copy.copy(getattr(spawner, trait)))
            if trait == "node_affinity_required":
                value = added
            elif trait == "environment":
                value = {**added, **present}
                value.pop("NVIDIA_VISIBLE_DEVICES", None)
            elif isinstance(added, dict):
                value = {**present, **added}
            else:
                value = list(present.values() if isinstance(present, dict) else present) + added
            setattr(spawner, trait, value)
        return earlier_hook(spawner) if earlier_hook else None

    c.KubeSpawner.pre_spawn_hook = hook


_gpu_commons_install_hook(
    __import__("json").loads(DATA),
    c.KubeSpawner.get("pre_spawn_hook") or c.Spawner.get("pre_spawn_hook"),
)
"""

# Run in the hub. It wraps whichever command is configured, so login's command and a user's own both keep it.
_WRAP_COMMAND = """\
def _gpu_commons_wrap_command(wrapper):
    command = c.KubeSpawner.get("cmd") or c.Spawner.get("cmd") or "jupyterhub-singleuser"
    c.KubeSpawner.cmd = wrapper + ([command] if isinstance(command, str) else list(command))


_gpu_commons_wrap_command(__import__("json").loads(DATA))
"""

# Run in a session's init container, without root, as: python3 -c <this> URL SHA256 FOLDER
UNPACK_VIRTUALGL = """\
import hashlib, io, os, re, sys, tarfile, urllib.request

url, checksum, folder = sys.argv[1:]
package = urllib.request.urlopen(url, timeout=120).read()
found = hashlib.sha256(package).hexdigest()
if found != checksum:
    sys.exit("%s has the SHA-256 %s, not %s" % (url, found, checksum))

# A .deb is an ar archive: eight bytes, then members with headers of sixty.
start = 8
while not package[start:].startswith(b"data.tar"):
    size = int(package[start + 48 : start + 58])
    start += 60 + size + size % 2
data = package[start + 60 : start + 60 + int(package[start + 48 : start + 58])]

with tarfile.open(fileobj=io.BytesIO(data)) as archive:
    for member in archive:
        match = re.search(r"(?:usr/(lib)|opt/VirtualGL/(bin))/([^/]+)\\Z", member.name)
        if match and member.isfile():
            path = os.path.join(folder, match.group(1) or match.group(2), match.group(3))
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(archive.extractfile(member).read())
            os.chmod(path, 0o755)
if not os.path.exists(os.path.join(folder, "bin", "vglrun")):
    sys.exit("%s holds no vglrun" % url)
"""


def gpu_by_repository(rules: Sequence[Json]) -> str:
    """Each rule has a regular expression as `url`, and the KubeSpawner `traits` that it adds to."""
    return _with_data(_GPU_BY_REPOSITORY, rules)


def wrap_command(shell_lines: Sequence[str]) -> str:
    return _with_data(_WRAP_COMMAND, ["/bin/sh", "-c", "\n".join([*shell_lines, 'exec "$@"']), "start"])


def _with_data(source: str, data: object) -> str:
    return source.replace("DATA", repr(json.dumps(data, sort_keys=True)))
