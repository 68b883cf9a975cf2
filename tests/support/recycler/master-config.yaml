# A master's configuration in the shape that OpenShift 3.11 has, with an admin's comments.
admissionConfig:
  pluginConfig:
    BuildDefaults:
      configuration:
        apiVersion: v1
        env: []
        kind: BuildDefaultsConfig
        resources: {limits: {}, requests: {}}
apiVersion: v1
controllers: '*'
corsAllowedOrigins:
  - (?i)//127\.0\.0\.1(:|\z)
  - (?i)//localhost(:|\z)
etcdClientInfo:
  ca: master.etcd-ca.crt
  urls:
  - https://master1.example.test:2379
kind: MasterConfig
kubernetesMasterConfig:
  apiServerArguments:
    storage-backend:
    - etcd3
  controllerArguments:
    cluster-signing-cert-file:
    - /etc/origin/master/ca.crt
    terminated-pod-gc-threshold:   # raised for the batch jobs, Zürich
    - "2500"
  # Do not change the count by hand.
  masterCount: 2
  podEvictionTimeout: null
  schedulerArguments:
  servicesNodePortRange: ""
oauthConfig:
  identityProviders:
  - challenge: yes
    name: directory
    provider:
      bindPassword: "hunter2-{{ not a template }}"
      kind: LDAPPasswordIdentityProvider
projectConfig:
  projectRequestMessage: To get a project, write to the platform team
    and name your cost centre.
servingInfo:
  bindAddress: 0.0.0.0:8443
  requestTimeoutSeconds: 3600
