---
argument_specs:
  main:
    short_description: Share a cluster's GPUs, and prove that the slots exist
    description:
      - Applies the intent, warns of installed hubs that it makes stale, and ends with a table of the slots.
      - It leaves the result of M(gpu_commons.binderhub.nvidia_sharing) in C(gpu_sharing_result).
    options: &options
      gpu_sharing_platform:
        description: What shares the GPUs.
        type: str
        choices: [nvidia]
        default: nvidia
      gpu_sharing_strategy:
        description: >-
          V(time-slicing) or V(none), for every GPU node that is in no pool. Left out, those nodes stay as they are.
          V(time-sharing), V(TIME_SHARING) and V(timeSlicing) are understood too.
        type: raw
      gpu_sharing_sessions_per_gpu:
        description: >-
          How many slots each GPU offers, from 1 to 1000. One means unshared. It has no effect under V(none). Left
          out, a time-sliced node keeps its count.
        type: raw
      gpu_sharing_rename:
        description: >-
          Offer shared slots as C(nvidia.com/gpu.shared), so that no pod gets one by mistake. Left out, it stays.
        type: bool
      gpu_sharing_refuse_multi_slot_requests:
        description: >-
          Have the node refuse a container that asks for several slots, which would not get more of the GPU for it.
          Left out, it is on where this role turns time-slicing on, and otherwise stays.
        type: bool
      gpu_sharing_pools:
        description: >-
          Groups of nodes with sharing of their own. They inherit none of the top-level sharing options. Each has a
          C(name), either C(nodes) or a C(selector), a C(strategy), and any other sharing option without the role's
          prefix. Left out, a node that is labelled to another config keeps it and is reported. V([]) returns it to
          the default.
        type: list
        elements: dict
      gpu_sharing_kubeconfig:
        description: >-
          The path of a kubeconfig, or its content. Defaults to C(gpu_commons_kubeconfig), then to the environment.
        type: raw
      gpu_sharing_context:
        description: The kubeconfig's context. Defaults to C(gpu_commons_context), then to the environment.
        type: str
      gpu_sharing_allow_disruption:
        description: >-
          Consent to a change that ends or strands running work. Defaults to C(gpu_commons_allow_disruption), then to
          false.
        type: bool
      gpu_sharing_wait:
        description: Whether to wait until the effect is seen. It does unless this is false.
        type: bool
      gpu_sharing_wait_timeout:
        description: How long each wait may take, in seconds or like V(15m). Ten minutes unless set.
        type: raw
  teardown:
    short_description: Remove the sharing that this role set up
    options: *options
