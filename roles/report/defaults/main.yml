---
report_namespace: ""
report_fail_on: []
