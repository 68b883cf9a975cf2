---
image: upkeep.test/busybox:1
mode: one
# A mode for one workload, by its name. "crash" makes it fail.
modes: {}
nodeSelector: {}
metrics: true
hooks: true
job: true
# More ConfigMaps, for a release of a given size.
dashboards: 0
