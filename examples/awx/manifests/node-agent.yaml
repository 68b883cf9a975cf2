---
# Something harmless to try the jobs on. Put your own manifests beside it.
apiVersion: v1
kind: ConfigMap
metadata:
  name: node-agent
data:
  GREETING: hello
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node-agent
spec:
  selector:
    matchLabels:
      app: node-agent
  template:
    metadata:
      labels:
        app: node-agent
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: agent
          image: busybox:1.37
          command: [sh, -c, 'while echo "$GREETING"; do sleep 600; done']
          envFrom:
            - configMapRef:
                name: node-agent
