---
- name: Use the kubeconfig that the microk8s role wrote
  ansible.builtin.include_role:
    name: gpu_commons.binderhub.microk8s
    tasks_from: cluster
  when: inventory_hostname in hostvars | gpu_commons.binderhub.microk8s_clusters
