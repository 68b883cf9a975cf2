"""Counts, from pod events alone, the nodes that have had an available pod and now have none."""

import threading
from collections import Counter, defaultdict

from .objects import image_of, is_available


class Availability:
    def __init__(self):
        self.peak = 0
        self.images = Counter()  # of the available pods
        self._pods = defaultdict(dict)  # node -> uid -> image, of the available pods
        self._down, self._excused = set(), set()
        self._lock = threading.Lock()

    def see(self, event, pod):
        with self._lock:
            self._note(pod, available=event != "DELETED" and is_available(pod))
            self.peak = max(self.peak, len(self._down))

    def see_all(self, pods):
        """After a gap. The stand-in kubelet has the same gap, so no node can have recovered unseen."""
        with self._lock:
            self._down |= self._pods.keys() - self._excused
            self._pods = defaultdict(dict, {node: {} for node in self._pods})
            self.images = Counter()
            for pod in filter(is_available, pods):
                self._note(pod, available=True)
            self.peak = max(self.peak, len(self._down))

    def excuse(self, nodes):
        """Stop counting nodes that the benchmark itself is about to kill or remove."""
        with self._lock:
            self._excused |= set(nodes)
            self._down -= self._excused

    def reset(self):
        with self._lock:
            self._pods = defaultdict(dict, {node: pods for node, pods in self._pods.items() if pods})
            self._down, self._excused, self.peak = set(), set(), 0

    def _note(self, pod, available):
        node, uid = pod["spec"].get("nodeName"), pod["metadata"]["uid"]
        was_available = uid in self._pods.get(node, ())
        if available and not was_available:
            self._pods[node][uid] = image_of(pod)
            self.images[image_of(pod)] += 1
            self._down.discard(node)
        elif was_available and not available:
            self.images[self._pods[node].pop(uid)] -= 1
            if not self._pods[node] and node not in self._excused:
                self._down.add(node)
