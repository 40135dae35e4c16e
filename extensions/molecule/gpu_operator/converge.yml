---
- name: Converge
  hosts: clusters
  connection: local
  gather_facts: false
  vars_files:
    - ../../../playbooks/vars/controller.yml
  vars:
    gpu_operator_chart: "{{ lab_folder }}/charts/gpu-operator-v26.7.0"
    gpu_operator_driver: host
  roles:
    - gpu_commons.binderhub.gpu_operator
