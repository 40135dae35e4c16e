---
scenario:
  name: binderhub
