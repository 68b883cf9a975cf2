---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example-chart
spec:
  selector:
    matchLabels: {app: example-chart}
  template:
    metadata:
      labels: {app: example-chart}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: agent
          image: "{{ .Values.image }}"
          command: [sh, -c, "while sleep 600; do :; done"]
