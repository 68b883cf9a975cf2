---
# The broker as openshift-ansible 3.9 first installed it: extensions/v1beta1 made its DaemonSet OnDelete.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ServiceAccount
    metadata: {name: apiserver}
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: apiserver-config}
    data:
      apiserver-config.yaml: |
        kind: TemplateServiceBrokerConfig
        apiVersion: config.templateservicebroker.openshift.io/v1
        templateNamespaces: [openshift]
  - apiVersion: v1
    kind: Service
    metadata: {name: apiserver}
    spec:
      selector: {apiserver: "true"}
      ports: [{port: 443, targetPort: 8443}]
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      name: apiserver
      labels: {apiserver: "true"}
    spec:
      updateStrategy: {type: OnDelete}
      selector:
        matchLabels: {apiserver: "true"}
      template:
        metadata:
          labels: {apiserver: "true"}
        spec:
          serviceAccountName: apiserver
          containers:
            - name: c
              image: upkeep.test/template-service-broker:v1
              command:
                - /usr/bin/template-service-broker
                - --secure-port=8443
                - --tls-cert-file=/var/serving-cert/tls.crt
                - --tls-private-key-file=/var/serving-cert/tls.key
                - --config=/var/apiserver-config/apiserver-config.yaml
              readinessProbe:
                httpGet: {path: /healthz, port: 8443, scheme: HTTPS}
                periodSeconds: 1
              volumeMounts:
                - {name: serving-cert, mountPath: /var/serving-cert}
                - {name: apiserver-config, mountPath: /var/apiserver-config}
          volumes:
            - {name: serving-cert, secret: {secretName: apiserver-serving-cert}}
            - {name: apiserver-config, configMap: {name: apiserver-config}}
