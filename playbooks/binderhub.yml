---
- name: Hand the GPU slots of each cluster to BinderHub
  hosts: clusters
  connection: local
  gather_facts: false
  vars_files:
    - vars/controller.yml
  pre_tasks:
    - name: Find the kubeconfig of a MicroK8s cluster
      ansible.builtin.import_tasks: tasks/microk8s_cluster.yml

    - name: Refuse two hosts for one cluster
      ansible.builtin.import_tasks: tasks/distinct_clusters.yml
      vars:
        __gpu_commons_kubeconfig: "{{ binderhub_kubeconfig }}"
        __gpu_commons_context: "{{ binderhub_context }}"
  roles:
    - gpu_commons.binderhub.binderhub
