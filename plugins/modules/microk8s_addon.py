#!/usr/bin/python
# Copyright: The gpu_commons.binderhub maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: microk8s_addon
short_description: Enable or disable a MicroK8s addon, and see its effect
version_added: 0.1.0
author: The gpu_commons.binderhub maintainers (!UNKNOWN)
description:
  - Runs on a control-plane node.
  - MicroK8s exits with 0 for an unknown addon and for a failed install, so an addon counts
    as on only when its workloads are ready. For NVIDIA's, that is when each GPU node has allocatable GPUs.
  - An enabled addon ignores new flags. Each one that differs is reported in a warning.
  - Disabling needs O(allow_disruption).
extends_documentation_fragment:
  - gpu_commons.binderhub.machine
  - gpu_commons.binderhub.common
options:
  name:
    description: The addon. V(nvidia) and V(gpu) both mean NVIDIA's, whichever name this version has.
    type: str
    required: true
  state:
    description: Whether it is to be on.
    type: str
    choices: [enabled, disabled]
    default: enabled
  arguments:
    description: Further arguments for the addon, such as MetalLB's addresses.
    type: list
    elements: str
  driver:
    description: V(host) or V(operator). NVIDIA's addon needs it, and the others ignore it.
    type: str
  operator_version:
    description: For NVIDIA's addon, the operator to install in place of its own choice.
    type: str
  default_runtime:
    description:
      - For NVIDIA's addon, whether its runtime becomes every pod's. A new install has V(false), since any image could
        otherwise see all GPUs. GPU pods then need the runtime class C(nvidia), which the hub's sessions get.
    type: bool
"""

EXAMPLES = r"""
- name: Enable NVIDIA's operator, on the machines' own driver
  gpu_commons.binderhub.microk8s_addon:
    name: nvidia
    driver: host
  become: true
"""

RETURN = r"""
ignored_flags:
  description: How an enabled addon differs from what was asked.
  returned: success
  type: list
  elements: str
steps:
  description: What was done, also when the run then failed. In check mode, what would be.
  returned: when the options are valid
  type: list
  elements: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._clients.machine import MACHINE_OPTIONS, Machine
from ..module_utils._clients.microk8s import MicroK8s
from ..module_utils._microk8s import addon
from ..module_utils._options import CONSENT_OPTIONS, reported_errors
from ..module_utils._reconcile import reconcile
from ..module_utils._waiting import WAIT_OPTIONS, Waiting

OPTIONS: dict[str, Any] = {
    "name": {"type": "str", "required": True},
    "state": {"type": "str", "choices": ["enabled", "disabled"], "default": "enabled"},
    "arguments": {"type": "list", "elements": "str", "no_log": True},
    "driver": {"type": "str"},
    "operator_version": {"type": "str"},
    "default_runtime": {"type": "bool"},
    **MACHINE_OPTIONS,
    **CONSENT_OPTIONS,
    **WAIT_OPTIONS,
}


def main() -> None:
    module = AnsibleModule(OPTIONS, supports_check_mode=True)
    with reported_errors(module, {"ignored_flags": []}) as options:
        wanted, waiting = addon.WantedAddon.from_options(options), Waiting.from_options(options)
        client = MicroK8s(Machine(module.run_command, options))
        reconcile(module, lambda: addon.plan(client, wanted, waiting))


if __name__ == "__main__":
    main()
