---
# Stands in for the service catalog: it serves the kind, and does nothing with it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterservicebrokers.servicecatalog.k8s.io
  annotations:
    api-approved.kubernetes.io: unapproved, a stand-in
spec:
  group: servicecatalog.k8s.io
  scope: Cluster
  names: {kind: ClusterServiceBroker, plural: clusterservicebrokers}
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
