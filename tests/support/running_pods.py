"""Usage: running_pods.py NAMESPACE. Prints, as JSON, what each DaemonSet pod there runs and what it logged at start."""

import json
import subprocess
import sys


def kubectl(*arguments):
    return subprocess.run(["kubectl", f"--namespace={sys.argv[1]}", *arguments], capture_output=True, text=True).stdout


def describe(pod):
    metadata = pod["metadata"]
    ready = any(item["type"] == "Ready" and item["status"] == "True" for item in pod["status"].get("conditions", []))
    return {
        "uid": metadata["uid"],
        "owner": metadata["ownerReferences"][0]["uid"],
        "daemonset": metadata["ownerReferences"][0]["name"],
        "generation": int(metadata["labels"]["pod-template-generation"]),
        "node": pod["spec"].get("nodeName", ""),
        "image": pod["spec"]["containers"][0]["image"],
        "ready": ready,
        "log": kubectl("logs", metadata["name"]),
    }


if __name__ == "__main__":
    pods = json.loads(kubectl("get", "pods", "--selector=pod-template-generation", "--output=json"))["items"]
    print(json.dumps(sorted(map(describe, pods), key=lambda pod: (pod["daemonset"], pod["node"]))))
