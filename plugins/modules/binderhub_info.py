#!/usr/bin/python
# Copyright: The gpu_commons.binderhub maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: binderhub_info
short_description: List a cluster's BinderHubs, and warn of those that no longer fit its GPUs
version_added: 0.1.0
author: The gpu_commons.binderhub maintainers (!UNKNOWN)
description:
  - Reads the releases from Helm's Secrets, so it needs no C(helm) binary.
  - A login that may not read them gets a warning.
extends_documentation_fragment:
  - gpu_commons.binderhub.kubernetes
  - gpu_commons.binderhub.common.read_only
options:
  capacity:
    description: As a sharing module returns it. Each hub whose GPU resource or launch quota differs gets a warning.
    type: list
    elements: dict
"""

EXAMPLES = r"""
- name: Share the GPUs eight ways
  gpu_commons.binderhub.nvidia_sharing:
    strategy: time-slicing
    sessions_per_gpu: 8
  register: sharing

- name: Warn of hubs that still count on the old slots
  gpu_commons.binderhub.binderhub_info:
    capacity: "{{ sharing.capacity }}"
"""

RETURN = r"""
hubs:
  description:
    - Each hub's C(name), C(namespace), C(url), C(chart_version), GPU C(resources) and launch C(quota).
    - Its C(stale) says why it does not fit O(capacity), or is null.
    - Null where the login may not read them.
  returned: success
  type: list
  elements: dict
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._binderhub import info
from ..module_utils._clients.kubeconfig import CONNECTION_OPTIONS, Connection
from ..module_utils._clients.kubernetes import Kubernetes
from ..module_utils._options import reported_errors
from ..module_utils._reconcile import reconcile

OPTIONS: dict[str, Any] = {"capacity": {"type": "list", "elements": "dict"}, **CONNECTION_OPTIONS}


def main() -> None:
    module = AnsibleModule(OPTIONS, supports_check_mode=True)
    with reported_errors(module, {"hubs": [], "changed": False}) as options:
        kube = Kubernetes(Connection.from_options(options))
        reconcile(module, lambda: info.plan(kube, options["capacity"]))


if __name__ == "__main__":
    main()
