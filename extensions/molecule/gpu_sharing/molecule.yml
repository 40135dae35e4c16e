---
scenario:
  name: gpu_sharing
