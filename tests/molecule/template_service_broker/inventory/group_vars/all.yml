---
broker_namespace: openshift-template-service-broker
kubectl: kubectl --namespace={{ broker_namespace }}
# Read from the cluster at each use.
running: "{{ lookup('pipe', 'python3 ../../support/running_pods.py ' ~ broker_namespace) | from_json }}"
