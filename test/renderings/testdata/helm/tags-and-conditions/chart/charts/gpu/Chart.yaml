apiVersion: v2
name: gpu
version: 1.2.3
