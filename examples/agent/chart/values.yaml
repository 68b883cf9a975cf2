---
image: busybox:1.36
