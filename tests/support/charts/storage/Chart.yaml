---
apiVersion: v2
name: storage
version: 1.0.0
description: A driver with every kind of workload, for the tests.
