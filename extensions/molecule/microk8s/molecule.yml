---
scenario:
  name: microk8s
  test_sequence: [prepare, converge, idempotence, verify]
