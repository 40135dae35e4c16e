---
DOCUMENTATION:
  name: microk8s_leader
  short_description: Choose the control-plane node that the others join
  version_added: 0.1.0
  author: The gpu_commons.binderhub maintainers (!UNKNOWN)
  description:
    - It is the one that has a cluster already, or else the first.
  options:
    _input:
      description: The results of M(gpu_commons.binderhub.microk8s_info), looped over the control-plane nodes.
      type: list
      required: true

EXAMPLES: |
  - name: Show the result
    ansible.builtin.debug:
      msg: "{{ reports.results | gpu_commons.binderhub.microk8s_leader }}"

RETURN:
  _value:
    description: That node's result. Its C(item) is the node's host.
    type: dict
