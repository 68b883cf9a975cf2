"""A kubeconfig's `auth-provider`. The issuer, which also stands in for the API server, is a recording web server."""

import json
from urllib.parse import parse_qsl

import pytest
import yaml

from support.kube.home import PLANTED, config, encoded, web_token
from support.kube.servers import Recorder, serving

EXPIRED, FRESH = web_token(exp=1), web_token(exp=2**33)


@pytest.fixture
def issuer(api_server):
    def answer(path, headers, body):
        form = dict(parse_qsl(body))
        if path == "/.well-known/openid-configuration":
            return 200, {"token_endpoint": f"https://{server.address}/token"}
        if path != "/token":
            return 200, {"gitVersion": "v1.33.0"}
        in_header = headers["Authorization"] == "Basic aWQ6cw=="
        is_known = form.get("client_secret") == "s" if server.wants_form else in_header
        if is_known and form["refresh_token"] == "first":
            return 200, {"access_token": "a", "token_type": "bearer", "id_token": FRESH, "refresh_token": "second"}
        return 400, {"error": "invalid_grant"}

    with serving(Recorder, api_server.folder, answer=answer, wants_form=False) as server:
        yield server


def oidc(plane, issuer, **changes):
    settings = {
        "idp-issuer-url": f"https://{issuer.address}",
        "idp-certificate-authority-data": encoded(plane.ca_cert),
        "client-id": "id",
        "client-secret": "s",
        "id-token": EXPIRED,
        "refresh-token": "first",
    }
    provider = {"name": "oidc", "config": settings | changes}
    return config(plane, {"auth-provider": provider}, {"server": f"https://{issuer.address}"})


def saved_user(path):
    return yaml.safe_load(path.read_text())["users"]


@pytest.mark.parametrize("wants_form", [False, True])
def test_an_expired_token_is_refreshed_and_saved_only_on_request(home, api_server, issuer, wants_form):
    issuer.wants_form = wants_form
    theirs, ours = home.write(oidc(api_server, issuer)), home.write(oidc(api_server, issuer), "ours")
    ours.chmod(0o640)
    (link := home.folder / "link").symlink_to(ours)
    before = ours.read_bytes()
    home.kubectl("version")
    home.client(kubeconfig=str(link)).request("GET", "/version")
    assert ours.read_bytes() == before
    home.client(kubeconfig=str(link), persist_config=True).request("GET", "/version")
    assert [sent["Authorization"] for path, sent, _ in issuer.seen if path == "/version"] == [f"Bearer {FRESH}"] * 3
    assert saved_user(ours) == saved_user(theirs)
    assert (link.is_symlink(), ours.stat().st_mode & 0o777) == (True, 0o640)


def test_a_valid_token_needs_no_issuer(home, api_server, issuer):
    home.write(oidc(api_server, issuer, **{"id-token": FRESH}))
    home.client().request("GET", "/version")
    assert [(path, sent["Authorization"]) for path, sent, _ in issuer.seen] == [("/version", f"Bearer {FRESH}")]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"refresh-token": PLANTED}, "invalid_grant"),
        ({"refresh-token": ""}, "no refresh-token"),
        ({"idp-certificate-authority-data": ""}, "certificate verify failed"),
    ],
)
def test_a_refresh_that_fails(home, api_server, issuer, changes, cause):
    home.write(oidc(api_server, issuer, **changes))
    assert cause in home.agreed_refusal()


def test_gcp_with_its_command(home, api_server):
    answer = {"credential": {"access_token": api_server.tokens["user"], "token_expiry": "2200-01-01T00:00:00Z"}}
    command = home.plugin(f"echo '{json.dumps(answer)}'")["exec"]["command"]
    home.write(config(api_server, {"auth-provider": {"name": "gcp", "config": {"cmd-path": command}}}))
    assert home.client().user == "user"
