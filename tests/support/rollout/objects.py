"""Small manifests. The agent has no probe; it prints its mode, and some modes make it misbehave."""

import base64

V1, V2 = "upkeep.test/busybox:1", "upkeep.test/busybox:2"
MISSING_IMAGE = "127.0.0.1:1/missing:1"  # nothing listens there, so the pull fails on the node itself
# Every Secret value in these tests starts with this, and no task's output may hold it.
PLANTED = "planted-value"
DRAINED = {"upkeep.cluster/replace": "drained"}
CONTROL_PLANE, FIRST, SECOND = NODES = ("upkeep-control-plane", "upkeep-worker", "upkeep-worker2")  # of kind
WORKERS = (FIRST, SECOND)
OBEYS_MODE = "upkeep.test/obeys-mode"  # a pod annotation, for the simulated kubelets
LOCK, JOURNAL = "upkeep.cluster/lock", "upkeep.cluster/journal"

_AGENT = """
trap 'sleep ${LINGER:-0}; exit 0' TERM
echo "mode=$MODE"
case "$MODE" in crash | "crash on $NODE") echo "fatal: cannot use this mode"; exit 3 ;; esac
case "$TOKEN" in *-expired) echo "fatal: the token has expired"; exit 4 ;; esac
if [ "$MODE" = late-crash ]; then sleep 6; echo "fatal: out of patience"; exit 5; fi
sleep 86400 &
wait
"""


def manifest(api_version, kind, name, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def settings(mode="one", name="settings", **data):
    return manifest("v1", "ConfigMap", name, data={"MODE": mode, **data})


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def token(value="one", name="token"):
    return manifest("v1", "Secret", name, data={"TOKEN": encoded(f"{PLANTED}-{value}")})


def agent(image=V1, *, name="agent", strategy=None, config="settings", secret=None, container=(), **pod):
    """A DaemonSet for the workers. `strategy` is "OnDelete" or the fields of rollingUpdate; `pod` those of its spec."""
    sources = [{"configMapRef": {"name": config}}] if config else []
    sources += [{"secretRef": {"name": secret}}] if secret else []
    main = {
        "name": "main",
        "image": image,
        "command": ["sh", "-c", _AGENT],
        "env": [{"name": "NODE", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}],
        "envFrom": sources,
        **dict(container),
    }
    # With no network or token of its own, a pod starts on half the processor time.
    cheap = {"hostNetwork": True, "automountServiceAccountToken": False, "terminationGracePeriodSeconds": 2}
    spec = {
        "selector": {"matchLabels": {"app": name}},
        "template": {"metadata": {"labels": {"app": name}}, "spec": {"containers": [main], **cheap, **pod}},
    }
    if strategy == "OnDelete":
        spec["updateStrategy"] = {"type": strategy}
    elif strategy:
        spec["updateStrategy"] = {"type": "RollingUpdate", "rollingUpdate": strategy}
    return manifest("apps/v1", "DaemonSet", name, spec=spec)


def everywhere(*args, **fields):
    """An agent that runs on the control plane too."""
    return agent(*args, tolerations=[{"operator": "Exists"}], **fields)


def only_on(node, *args, **fields):
    return agent(*args, nodeSelector={"kubernetes.io/hostname": node}, **fields)


def with_metadata(body, **metadata):
    return {**body, "metadata": body["metadata"] | metadata}


def with_selector(daemonset, **labels):
    daemonset["spec"]["selector"] = {"matchLabels": labels}
    daemonset["spec"]["template"]["metadata"]["labels"] = labels
    return daemonset


def on(nodes, value):
    return dict.fromkeys(nodes, value)
