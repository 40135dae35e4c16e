#!/usr/bin/python
# Copyright: The gpu_commons.binderhub maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: role_variables
short_description: Refuse variables that nearly match one of a role's
version_added: 0.1.0
author: The gpu_commons.binderhub maintainers (!UNKNOWN)
description:
  - Ansible ignores a misspelt role variable. Each role of this collection begins with this check, which names the
    variable that was meant. It runs on the controller.
extends_documentation_fragment:
  - gpu_commons.binderhub.common.read_only
options:
  role:
    description: The name of one of this collection's roles.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Check the hub's variables before anything else runs
  gpu_commons.binderhub.role_variables:
    role: binderhub
"""

RETURN = r"""
"""
