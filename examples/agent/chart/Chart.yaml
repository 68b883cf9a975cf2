---
apiVersion: v2
name: example-chart
version: 1.0.0
