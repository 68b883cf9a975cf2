"""The little of an API client that an emulated host needs."""

import json
import ssl
import urllib.error
import urllib.request
from pathlib import Path

SETTINGS = json.loads(Path("/etc/emulation.json").read_text())
_context = ssl.create_default_context(cadata=SETTINGS["ca"])
_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=_context))


def call(method, path, body=None):
    """None if the object is missing, or was changed or made meanwhile."""
    headers = {
        "Authorization": f"Bearer {SETTINGS['token']}",
        "Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json",
    }
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(f"https://127.0.0.1:{SETTINGS['server']}{path}", data, headers, method=method)
    try:
        with _opener.open(request, timeout=60) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        if error.code in (404, 409):
            return None
        raise OSError(f"{method} {path}: {error.read()}") from None
