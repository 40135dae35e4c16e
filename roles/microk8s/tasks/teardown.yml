---
- name: Remove MicroK8s
  gpu_commons.binderhub.microk8s_machine:
    state: absent
    allow_disruption: "{{ microk8s_allow_disruption }}"
    search_path: "{{ microk8s_search_path | default(omit) }}"
    system_root: "{{ microk8s_system_root | default(omit) }}"
  become: true
  register: __microk8s_removal
