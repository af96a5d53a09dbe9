apiVersion: v2
name: sizes
version: 1.2.3
