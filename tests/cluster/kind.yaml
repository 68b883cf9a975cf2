# `cluster` appends one of the nodes-*.yaml files to this one.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
networking:
  disableDefaultCNI: true # the node image brings its own
kubeadmConfigPatches:
  - |
    kind: ClusterConfiguration
    imageRepository: upkeep.test
    etcd:
      local:
        imageTag: 3.4.16-0
        # This etcd cannot report progress on demand and a 1.34 API server waits 3 s for it. At
        # kubeadm's 5 s, new watches often fail with "Too large resource version".
        extraArgs:
          experimental-watch-progress-notify-interval: 500ms
          unsafe-no-fsync: "true"
    # Its leader election stays as it is: a controller manager with a bad recycler file looks
    # healthy until it has won, and the recycler role must not be fooled by that.
    controllerManager:
      extraArgs:
        kube-api-qps: "200"
        kube-api-burst: "400"
        node-monitor-period: 2s
        node-monitor-grace-period: 25s
  - |
    kind: KubeletConfiguration
    nodeLeaseDurationSeconds: 16 # a heartbeat every 4 s, to suit the short grace period
  - |
    kind: InitConfiguration
    skipPhases: [preflight, addon/coredns]
    patches: { directory: /kind/patches }
  - |
    kind: JoinConfiguration
    patches: { directory: /kind/patches }
