import socket

import pytest

pytest.register_assert_rewrite("support.kube", "support.rollout")

from support.kube.home import Home  # noqa: E402
from support.rollout.fixtures import kept_players, new_player, player  # noqa: E402, F401


@pytest.fixture
def nowhere():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        yield f"https://127.0.0.1:{closed.getsockname()[1]}"


@pytest.fixture
def home(tmp_path, api_server, nowhere, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Home(tmp_path, api_server.bin / "kubectl", nowhere)
