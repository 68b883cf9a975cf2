---
node_maintenance_before_drain: ""
