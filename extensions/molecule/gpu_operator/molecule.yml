---
scenario:
  name: gpu_operator
  test_sequence: [prepare, converge, idempotence, verify]
