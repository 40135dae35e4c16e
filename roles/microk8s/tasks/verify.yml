---
- name: Wait for the node and its GPUs
  gpu_commons.binderhub.microk8s_node:
    name: "{{ __microk8s_machine.hostname }}"
    role: "{{ microk8s_node_role }}"
    gpu: "{{ microk8s_gpu }}"
    wait_timeout: "{{ microk8s_wait_timeout }}"
    search_path: "{{ hostvars[__microk8s_lead_host].microk8s_search_path | default(omit) }}"
    system_root: "{{ hostvars[__microk8s_lead_host].microk8s_system_root | default(omit) }}"
  delegate_to: "{{ __microk8s_lead_host }}"
