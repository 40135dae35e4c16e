apiVersion: v2
name: gpu-operator
description: A stand-in with the real chart's ClusterPolicy and values. The simulator plays the operator.
version: v26.7.0
