---
__teardown_also: "{{ [teardown_also | default([], true)] | flatten | map('split', ',') | flatten | map('trim') | list }}"
__teardown_machine: "{{ 'microk8s' in __teardown_also and microk8s_cluster | default('') == teardown_confirm }}"
__teardown_cluster_is_gone: >-
  {{ (hostvars | gpu_commons.binderhub.microk8s_clusters)[teardown_confirm].control_planes | default([])
     | map('extract', hostvars) | map(attribute='__microk8s_removal.installed', default=true) | reject | list | length > 0 }}
