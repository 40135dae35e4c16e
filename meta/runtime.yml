---
requires_ansible: ">=2.16.0"
action_groups:
  kubernetes:
    - binderhub_info
    - binderhub_launch
    - binderhub_release
    - gpu_info
    - gpu_operator_release
    - helm_release
    - nvidia_sharing
  microk8s:
    - microk8s_addon
    - microk8s_info
    - microk8s_machine
    - microk8s_node
plugin_routing:
  modules:
    binderhub_launch:
      action_plugin: gpu_commons.binderhub.live_progress
    gpu_operator_release:
      action_plugin: gpu_commons.binderhub.live_progress
    helm_release:
      action_plugin: gpu_commons.binderhub.live_progress
    nvidia_sharing:
      action_plugin: gpu_commons.binderhub.live_progress
