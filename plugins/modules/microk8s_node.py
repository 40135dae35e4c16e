#!/usr/bin/python
# Copyright: The gpu_commons.binderhub maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: microk8s_node
short_description: Join a machine to a MicroK8s cluster, or remove it
version_added: 0.1.0
author: The gpu_commons.binderhub maintainers (!UNKNOWN)
description:
  - Joining and removing each take three turns, the middle one on the node itself and the others on a
    control-plane node.
  - To join, they are V(invited), V(joined) and V(present). To remove, V(drained), V(left) and V(absent).
  - Draining, leaving, and joining a machine that runs pods of its own each need O(allow_disruption).
extends_documentation_fragment:
  - gpu_commons.binderhub.machine
  - gpu_commons.binderhub.common
options:
  name:
    description: The node's name, which is its machine's host name.
    type: str
    required: true
  state:
    description: The turn to take.
    type: str
    choices:
      invited: Draws a single-use token unless the node is a member. Set C(no_log) on this task.
      joined: On the node. Joins with O(join_urls).
      present: Waits until the node is ready.
      drained: Cordons the node and evicts its pods.
      left: On the node. Leaves the cluster.
      absent: Drains the node if need be, and takes it off the cluster's list.
    default: present
  role:
    description: V(control-plane) or V(worker). A node joins as a worker unless this says otherwise.
    type: str
  join_urls:
    description:
      - What V(invited) returned. C(microk8s join) takes one only as an argument, so it is on that command's line
        until it is used up.
    type: list
    elements: str
  control_plane_address:
    description: For V(invited), the control plane's address to try first.
    type: str
  gpu:
    description: For V(present), also wait for the node's GPUs, if the GPU operator runs.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Draw a token
  gpu_commons.binderhub.microk8s_node:
    name: gpu-2
    state: invited
  delegate_to: gpu-1
  register: invitation
  no_log: true

- name: Join
  gpu_commons.binderhub.microk8s_node:
    name: gpu-2
    state: joined
    join_urls: "{{ invitation.join_urls }}"
"""

RETURN = r"""
join_urls:
  description: One for each address of the control plane. Empty for a member, and in check mode.
  returned: with O(state=invited)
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
from ..module_utils._microk8s.membership import Membership
from ..module_utils._options import CONSENT_OPTIONS, reported_errors
from ..module_utils._reconcile import reconcile
from ..module_utils._waiting import WAIT_OPTIONS

STATES = ["invited", "joined", "present", "drained", "left", "absent"]
OPTIONS: dict[str, Any] = {
    "name": {"type": "str", "required": True},
    "state": {"type": "str", "choices": STATES, "default": "present"},
    "role": {"type": "str"},
    "join_urls": {"type": "list", "elements": "str", "no_log": True},
    "control_plane_address": {"type": "str"},
    "gpu": {"type": "bool", "default": False},
    **MACHINE_OPTIONS,
    **CONSENT_OPTIONS,
    **WAIT_OPTIONS,
}


def main() -> None:
    module = AnsibleModule(OPTIONS, supports_check_mode=True)
    with reported_errors(module, {"join_urls": []}) as options:
        membership = Membership.from_options(MicroK8s(Machine(module.run_command, options)), options)
        reconcile(module, lambda: membership.plan(options["state"]))


if __name__ == "__main__":
    main()
