"""What the nodes run, read with kubectl and not from the collection's own results."""


def ready_pods(kubectl, *selection):
    pods = kubectl.get("pods", *(selection or ["--all-namespaces"]))["items"]
    return [pod for pod in pods if any(each["ready"] for each in pod["status"].get("containerStatuses", ()))]


def versions(kubectl):
    """Maps (node, program) to a version."""
    found = {
        (node["metadata"]["name"], "kubelet"): node["status"]["nodeInfo"]["kubeletVersion"]
        for node in kubectl.get("nodes")["items"]
    }
    for pod in ready_pods(kubectl):
        name, _, tag = pod["spec"]["containers"][0]["image"].rpartition("/")[2].partition(":")
        found[pod["spec"]["nodeName"], pod["metadata"]["labels"].get("app", name)] = tag
    return found


def print_table(heading, rows):
    rows = [heading, *rows]
    widths = [max(len(row[column]) for row in rows) for column in range(len(heading))]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
