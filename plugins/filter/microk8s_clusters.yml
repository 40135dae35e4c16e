---
DOCUMENTATION:
  name: microk8s_clusters
  short_description: Group an inventory's machines into MicroK8s clusters
  version_added: 0.1.0
  author: The gpu_commons.binderhub maintainers (!UNKNOWN)
  description:
    - It refuses a machine whose cluster is not in the inventory, and a cluster with no control-plane node.
  options:
    _input:
      description: Ansible's C(hostvars).
      type: dict
      required: true

EXAMPLES: |
  - name: Show the result
    ansible.builtin.debug:
      msg: "{{ hostvars | gpu_commons.binderhub.microk8s_clusters }}"

RETURN:
  _value:
    description: For each cluster, its C(control_planes) in inventory order, and the role of each of its C(nodes).
    type: dict
