---
- name: Check the variables' names
  gpu_commons.binderhub.role_variables:
    role: binderhub

- name: Remove the hub
  gpu_commons.binderhub.binderhub_release:
    state: absent
    kubeconfig: "{{ binderhub_kubeconfig | default(omit, true) }}"
    context: "{{ binderhub_context | default(omit, true) }}"
    allow_disruption: "{{ binderhub_allow_disruption }}"
    name: "{{ binderhub_name | default(omit) }}"
    namespace: "{{ binderhub_namespace | default(omit) }}"
    helm_binary: "{{ binderhub_helm_binary | default(omit) }}"
    wait: "{{ binderhub_wait | default(omit) }}"
    wait_timeout: "{{ binderhub_wait_timeout | default(omit) }}"
