apiVersion: v2
name: pools
version: 1.2.3
