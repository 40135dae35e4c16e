---
- name: Check the variables' names
  gpu_commons.binderhub.role_variables:
    role: gpu_operator

- name: Remove the GPU operator
  gpu_commons.binderhub.gpu_operator_release:
    state: absent
    kubeconfig: "{{ gpu_operator_kubeconfig | default(omit, true) }}"
    context: "{{ gpu_operator_context | default(omit, true) }}"
    allow_disruption: "{{ gpu_operator_allow_disruption }}"
    helm_binary: "{{ gpu_operator_helm_binary | default(omit) }}"
    wait: "{{ gpu_operator_wait | default(omit) }}"
    wait_timeout: "{{ gpu_operator_wait_timeout | default(omit) }}"
