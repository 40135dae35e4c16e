---
# No loops, one task for all objects of a step, and a restart only after an edit. Unlike the module,
# it does not look at who holds the slots.
- name: Time-slice with kubernetes.core
  hosts: clusters
  connection: local
  gather_facts: false
  vars_files:
    - ../../playbooks/vars/controller.yml
  tasks:
    - name: Find the operator
      kubernetes.core.k8s_info:
        api_version: nvidia.com/v1
        kind: ClusterPolicy
      register: policies

    - name: Write the config, and point the policy at it
      kubernetes.core.k8s:
        definition:
          - apiVersion: v1
            kind: ConfigMap
            metadata:
              name: time-slicing
              namespace: "{{ policies.resources[0].status.namespace }}"
            data:
              any: |
                version: v1
                sharing:
                  timeSlicing:
                    resources: [{name: nvidia.com/gpu, replicas: {{ sessions_per_gpu }}}]
          - apiVersion: nvidia.com/v1
            kind: ClusterPolicy
            metadata:
              name: "{{ policies.resources[0].metadata.name }}"
            spec:
              devicePlugin:
                config: {name: time-slicing, default: any}
      register: written

    - name: Restart the plugin and GFD
      kubernetes.core.k8s:
        state: absent
        kind: Pod
        namespace: "{{ policies.resources[0].status.namespace }}"
        label_selectors: ["app in (nvidia-device-plugin-daemonset,gpu-feature-discovery)"]
      when: written.result.results[0].changed and not written.result.results[1].changed

    - name: Wait for the slots and the labels
      kubernetes.core.k8s_info:
        kind: Node
        label_selectors: [nvidia.com/gpu.present=true]
      register: nodes
      vars:
        slots: "{{ nodes.resources | map(attribute='status.allocatable') | map('dict2items') | flatten }}"
        labels: "{{ nodes.resources | map(attribute='metadata.labels') | map('dict2items') | flatten }}"
      until: >-
        (slots + labels) | selectattr('key', 'in', ['nvidia.com/gpu', 'nvidia.com/gpu.replicas'])
        | rejectattr('value', 'eq', sessions_per_gpu | string) | list | length == 0
      retries: 60
      delay: 1
