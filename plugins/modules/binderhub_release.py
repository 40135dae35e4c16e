#!/usr/bin/python
# Copyright: The gpu_commons.binderhub maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: binderhub_release
short_description: Install or adopt a BinderHub whose sessions fit the GPU slots
version_added: 0.1.0
author: The gpu_commons.binderhub maintainers (!UNKNOWN)
description:
  - The module behind the C(binderhub) role. It finds the BinderHub release, builds its values from the capacity and
    the options, and rolls them out as M(gpu_commons.binderhub.helm_release) does.
  - An option that is left out keeps its value on an installed hub. The defaults named below are for a hub that
    this module installs.
  - Turning login off needs O(allow_disruption). Under live sessions, so do a change of chart, a restart of the proxy,
    and a cull limit that a session already exceeds.
extends_documentation_fragment:
  - gpu_commons.binderhub.kubernetes
  - gpu_commons.binderhub.kubernetes.helm
  - gpu_commons.binderhub.common
options:
  name:
    description: The release's name. Left out, it is that of the hub that is found, or V(binderhub).
    type: str
  namespace:
    description: The release's namespace. Left out, it is that of the hub that is found, or V(binderhub).
    type: str
  adopt:
    description: Consent to change a hub that this collection did not install.
    type: bool
    default: false
  chart:
    description: The path or C(oci://) address of the chart, or its name in O(chart_repo_url). Left out, V(binderhub).
    type: str
  chart_repo_url:
    description: The chart's repository. Left out, it is JupyterHub's.
    type: str
  chart_version:
    description: Left out, an installed hub keeps its version, and a new one gets the version that this release pins.
    type: raw
  capacity:
    description: As a sharing module returns it. Left out, it is read from the cluster.
    type: list
    elements: dict
  pools:
    description: The pools or capacity ids that sessions may use. V([]) means all, which must then be of one shape.
    type: list
    elements: str
  binder_host:
    description: BinderHub's host name. It is C(host) in the role and the filter.
    type: str
  hub_host:
    description: JupyterHub's host name. Put C(https://) before it where a proxy in front provides TLS.
    type: str
  ingress_class:
    description: The class of both ingresses. Left out, the cluster's default class serves them.
    type: str
  image_prefix:
    description: What the names of built images begin with.
    type: str
  registry_url:
    description: The registry's URL. Left out, it follows from O(image_prefix).
    type: str
  registry_username:
    description: The user who pushes built images.
    type: str
  registry_password:
    description: That user's password or token.
    type: str
  builder:
    description: V(dind) (Docker, the default) or V(pink) (Podman). Both work on containerd.
    type: str
  session_cpu:
    description: A session's CPU limit, like V(2) or V(1500m).
    type: raw
  session_cpu_guarantee:
    description: The CPU reserved for a session. Beside a limit, the default is V(100m).
    type: raw
  session_memory:
    description: A session's memory limit, like V(8Gi).
    type: raw
  session_memory_guarantee:
    description: The memory reserved for a session. Beside a limit, the default is V(256Mi).
    type: raw
  session_shm:
    description: The size of a session's C(/dev/shm). The default is V(1Gi).
    type: raw
  session_env:
    description: Environment variables for sessions. Each value arrives as it is written.
    type: dict
  cull_max_age:
    description: The age at which a session is ended, in seconds or like V(8h). The default is V(4h), and V(0) is never.
    type: raw
  cull_timeout:
    description: How long a session may be idle. The chart's default is an hour.
    type: raw
  values_files:
    description:
      - Files of Helm values on the controller, which may be vaulted. They are not templated.
      - Each wins over those before it, and over the options above. Lists of named items merge by name.
    type: list
    elements: raw
  extra_values:
    description: Helm values that win over all else.
    type: dict
seealso:
  - plugin: gpu_commons.binderhub.binderhub_values
    plugin_type: filter
"""

EXAMPLES = r"""
- name: Install a hub on all GPU slots
  gpu_commons.binderhub.binderhub_release:
    binder_host: binder.example.org
    hub_host: hub.example.org
    image_prefix: registry.example.org/binder/r2d-
    session_memory: 8Gi

- name: Hand the slots to a hub that is there already
  gpu_commons.binderhub.binderhub_release:
    adopt: true
"""

RETURN = r"""
release:
  description: The release, as M(gpu_commons.binderhub.helm_release) returns it.
  returned: success
  type: dict
hub:
  description:
    - The hub's C(host) and C(hub_url), the C(pools) and C(resources) of its sessions, its launch C(quota),
      and the number of live C(sessions).
  returned: success
  type: dict
steps:
  description: What was done, also when the run then failed. In check mode, what would be.
  returned: when the options are valid
  type: list
  elements: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._binderhub import hub
from ..module_utils._helm.chart import CHART_OPTIONS
from ..module_utils._helm.session import SESSION_OPTIONS, Session
from ..module_utils._options import CONSENT_OPTIONS, reported_errors
from ..module_utils._reconcile import reconcile

OPTIONS: dict[str, Any] = {
    "name": {"type": "str"},
    "namespace": {"type": "str"},
    "adopt": {"type": "bool", "default": False},
    "capacity": {"type": "list", "elements": "dict"},
    "pools": {"type": "list", "elements": "str"},
    "binder_host": {"type": "str"},
    "hub_host": {"type": "str"},
    "ingress_class": {"type": "str"},
    "image_prefix": {"type": "str"},
    "registry_url": {"type": "str"},
    "registry_username": {"type": "str"},
    "registry_password": {"type": "str", "no_log": True},
    "builder": {"type": "str"},
    "session_cpu": {"type": "raw"},
    "session_cpu_guarantee": {"type": "raw"},
    "session_memory": {"type": "raw"},
    "session_memory_guarantee": {"type": "raw"},
    "session_shm": {"type": "raw"},
    "session_env": {"type": "dict", "no_log": True},
    "cull_max_age": {"type": "raw"},
    "cull_timeout": {"type": "raw"},
    "values_files": {"type": "list", "elements": "raw", "no_log": True},
    "extra_values": {"type": "dict", "no_log": True},
    **CHART_OPTIONS,
    **SESSION_OPTIONS,
    **CONSENT_OPTIONS,
}


def main() -> None:
    module = AnsibleModule(OPTIONS, supports_check_mode=True)
    with reported_errors(module, {"release": None, "hub": None}) as options:
        wanted = hub.WantedHub.from_options(options)
        session = Session.open(module, options)
        reconcile(module, lambda: hub.plan(session, wanted))


if __name__ == "__main__":
    main()
