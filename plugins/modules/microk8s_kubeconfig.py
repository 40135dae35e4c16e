#!/usr/bin/python
# Copyright: The gpu_commons.binderhub maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: microk8s_kubeconfig
short_description: Write MicroK8s's kubeconfig on the controller
version_added: 0.1.0
author: The gpu_commons.binderhub maintainers (!UNKNOWN)
description:
  - Points it at an address, proves that the login works there, and writes it with mode 0600.
  - A file that this collection did not write is never replaced.
requirements:
  - kubernetes 30 to 37
attributes:
  check_mode: {description: Predicts the change and writes nothing., support: full}
  diff_mode: {description: Shows the address and no credentials., support: full}
options:
  content:
    description: The kubeconfig's text, as M(gpu_commons.binderhub.microk8s_info) returns it.
    type: str
  address:
    description: The host at which the controller reaches the control plane. The port stays unless one is given.
    type: str
    required: true
  dest:
    description: The file to write.
    type: path
    required: true
"""

EXAMPLES = r"""
- name: Write the kubeconfig
  gpu_commons.binderhub.microk8s_kubeconfig:
    content: "{{ microk8s.kubeconfig }}"
    address: 192.0.2.11
    dest: ~/.kube/campus.yml
  delegate_to: localhost
"""

RETURN = r"""
path: {description: The file's path., returned: success, type: str}
steps:
  description: What was done, also when the run then failed. In check mode, what would be.
  returned: when the options are valid
  type: list
  elements: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._microk8s import kubeconfig
from ..module_utils._options import reported_errors
from ..module_utils._reconcile import reconcile

OPTIONS: dict[str, Any] = {
    "content": {"type": "str", "no_log": True},
    "address": {"type": "str", "required": True},
    "dest": {"type": "path", "required": True},
}


def main() -> None:
    module = AnsibleModule(OPTIONS, supports_check_mode=True)
    with reported_errors(module, {"path": module.params["dest"]}) as options:
        reconcile(module, lambda: kubeconfig.plan(options))


if __name__ == "__main__":
    main()
