apiVersion: v2
name: spot
version: 1.2.3
