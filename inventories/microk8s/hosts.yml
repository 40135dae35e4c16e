---
# Three bare Ubuntu machines, each with an NVIDIA card and its driver. Copy this folder, and edit it.
clusters:
  hosts:
    campus:
      microk8s_channel: 1.35/stable
      # To have the driver installed. Its reboot needs -e gpu_commons_allow_disruption=true.
      # microk8s_driver_package: nvidia-driver-570

      gpu_sharing_strategy: time-slicing
      gpu_sharing_sessions_per_gpu: 4

      # In DNS, point both names at any of the machines.
      binderhub_host: binder.example.org
      binderhub_hub_host: hub.example.org
      # Until DNS is set up, the smoke test connects here.
      binderhub_smoke_test_address: 192.0.2.11

      # MicroK8s's own registry needs no account. It has no login either, so use it only on a network that you trust.
      microk8s_addons: [dns, hostpath-storage, ingress, registry, nvidia]
      microk8s_insecure_registries: ["192.0.2.11:32000"]
      binderhub_image_prefix: 192.0.2.11:32000/binder/r2d-

      binderhub_session_cpu: 2
      binderhub_session_memory: 8Gi
      binderhub_graphics: [vulkan]

microk8s_nodes:
  vars:
    microk8s_cluster: campus
    ansible_user: ubuntu
  hosts:
    gpu-1:
      ansible_host: 192.0.2.11
      microk8s_node_role: control-plane
    gpu-2:
      ansible_host: 192.0.2.12
      microk8s_node_role: worker
    gpu-3:
      ansible_host: 192.0.2.13
      microk8s_node_role: worker
