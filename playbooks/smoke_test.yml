---
- name: Launch a session on each cluster's hub
  hosts: clusters
  connection: local
  gather_facts: false
  vars_files:
    - vars/controller.yml
  pre_tasks:
    - name: Find the kubeconfig of a MicroK8s cluster
      ansible.builtin.import_tasks: tasks/microk8s_cluster.yml
  tasks:
    - name: Run the smoke test
      ansible.builtin.import_role:
        name: gpu_commons.binderhub.binderhub
        tasks_from: smoke_test
