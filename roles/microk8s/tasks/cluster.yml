---
- name: Check the variables' names
  gpu_commons.binderhub.role_variables:
    role: microk8s

# Otherwise a run that skips the machines would work on whichever cluster kubectl uses.
- name: Name the cluster's kubeconfig
  ansible.builtin.set_fact:
    gpu_commons_kubeconfig: "{{ microk8s_kubeconfig_dest }}"  # noqa: var-naming[no-role-prefix]
  when: inventory_hostname in hostvars | gpu_commons.binderhub.microk8s_clusters
