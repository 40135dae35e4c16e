apiVersion: v2
name: jupyterhub
version: 4.2.0
