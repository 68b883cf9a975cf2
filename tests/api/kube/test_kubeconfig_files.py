"""The same kubeconfig files lead kubectl and the collection to the same cluster, as the same user."""

import json

import pytest
import yaml

from ansible_collections.upkeep.cluster.plugins.module_utils._kube import access
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.client import ApiError
from support.kube.home import PLANTED, config, encoded, who_is
from support.kube.servers import Recorder, serving


@pytest.fixture
def user(api_server):
    return {"token": api_server.tokens["user"]}


def listed(home, *contents):
    home.environment["KUBECONFIG"] = ":".join(str(home.write(one, f"{n}/config")) for n, one in enumerate(contents))


@pytest.mark.main_path
def test_the_first_current_context_wins(home, api_server, user, nowhere):
    unset = config(api_server, name="unset") | {"current-context": ""}
    listed(home, unset, config(api_server, user, name="a"), config(api_server, None, {"server": nowhere}, "b"))
    assert home.agreed_name() == "user"
    assert home.agreed_name("--context=unset", context="unset") == "admin"


def test_the_first_entry_wins_whole(home, api_server, user, nowhere):
    later = config(api_server, {"token": api_server.tokens["admin"], "as": "jo"}, {"proxy-url": nowhere})
    listed(home, config(api_server, user), later)
    assert home.agreed_name() == "user"


def test_empty_missing_and_repeated_files_are_passed_over(home, api_server, user):
    listed(home, "", "# nothing yet\n", "users: null\nclusters:\n", config(api_server, user))
    home.environment["KUBECONFIG"] = ":gone::/dev/null:{0}:{0}:".format(home.environment["KUBECONFIG"])
    assert home.agreed_name() == "user"


def test_the_default_file_serves_only_without_the_variable(home, api_server):
    home.write(config(api_server))
    home.environment["KUBECONFIG"] = ""
    assert home.agreed_name() == "admin"
    home.environment["KUBECONFIG"] = "gone"
    assert "gone: there is no such file" in home.agreed_refusal()


def test_paths_are_relative_to_the_file_that_has_the_entry(home, api_server):
    whole = config(api_server, {"client-certificate": "a.crt", "client-key": "../keys/a.key"})
    whole["clusters"][0]["cluster"]["certificate-authority"] = "./ca.crt"
    listed(
        home,
        *({key: whole[key] for key in keys} for keys in (["contexts", "current-context"], ["clusters"], ["users"])),
    )
    home.environment["KUBECONFIG"] = "0/config:1/config:2/config"
    home.write(api_server.ca_cert.read_bytes(), "1/ca.crt")
    home.write(api_server.client_cert.read_bytes(), "2/a.crt")
    home.write(api_server.client_key.read_bytes(), "keys/a.key")
    assert home.agreed_name() == "admin"


SAVED_AS = {
    "BOM and CRLF": lambda one: yaml.safe_dump(one).replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda one: yaml.safe_dump(one).replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": lambda one: ("\ufeff" + yaml.safe_dump(one)).encode("utf-16-be"),
    "JSON with tabs": lambda one: json.dumps(one, indent="\t"),
    "JSON in UTF-16": lambda one: json.dumps(one, indent=1).encode("utf-16"),
    "two documents": lambda one: yaml.safe_dump_all([one, {"current-context": "other"}]),
    "no kind": lambda one: {key: value for key, value in one.items() if key not in ("kind", "apiVersion")},
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them(home, api_server, form):
    user = {
        "client-certificate-data": encoded(api_server.client_cert),
        "client-key-data": encoded(api_server.client_key),
    }
    embedded = {"certificate-authority": "", "certificate-authority-data": encoded(api_server.ca_cert)}
    home.write(SAVED_AS[form](config(api_server, user, embedded, "zürich")))
    assert home.agreed_name() == "admin"


FAULTS = {
    "not YAML or JSON (line": lambda one: f"users: [{PLANTED}\n: {{",
    "is not a kubeconfig file": lambda one: one | {"kind": "Pod"},
    "no current-context": lambda one: one | {"current-context": ""},
    "no context gone, only test": lambda one: one | {"current-context": "gone"},
    "names the cluster 'test'": lambda one: one | {"clusters": []},
    "names a user that is not defined": lambda one: one | {"users": []},
    "users must be a list": lambda one: one | {"users": {"token": PLANTED}},
    "more than one user": lambda one: one | {"users": [*one["users"], {"name": "test", "user": {"token": PLANTED}}]},
    "as-groups of user test must be a list": lambda one: with_user(one, **{"as": "jo", "as-groups": PLANTED}),
    "with as-groups alone": lambda one: with_user(one, **{"as-groups": ["team"]}),
    "Cannot impersonate 'jo\\nx'": lambda one: with_user(one, **{"as": "jo\nx"}),
    "line break": lambda one: with_user(one, token=f"{PLANTED}\nmore"),
    "Cannot read the tokenFile": lambda one: with_user(one, token="", tokenFile="gone"),
    "not a file's name": lambda one: with_user(one, **{"client-certificate": f"{PLANTED}\n{PLANTED}"}),
    "not base64": lambda one: with_user(one, **{"client-certificate-data": "abcde"}),
    "no longer has it": lambda one: with_user(one, token="", **{"auth-provider": {"name": "azure"}}),
}


def with_user(one, **fields):
    one["users"][0]["user"] |= fields
    return one


@pytest.mark.parametrize("cause", FAULTS)
def test_what_kubectl_refuses_is_refused_with_its_cause(home, api_server, cause):
    home.write(FAULTS[cause](config(api_server)))
    assert cause in home.agreed_refusal()


def test_a_broken_file_in_the_list_is_not_passed_over(home, api_server):
    listed(home, config(api_server), "users: [")
    assert "1/config is not a kubeconfig file" in home.agreed_refusal()


@pytest.mark.parametrize("text", [f"token: {PLANTED}\nkind: Config", json.dumps({"token": PLANTED}), PLANTED * 30])
def test_content_in_place_of_a_path_is_not_quoted(home, text):
    assert "kubeconfig" in home.refusal(kubeconfig=text)


def test_a_token_file_beats_a_token_while_it_can_be_read(home, api_server):
    home.write(config(api_server, {"token": api_server.tokens["admin"], "tokenFile": "token"}))
    assert home.agreed_name() == "admin"
    home.write(api_server.tokens["user"] + "\r\n", ".kube/token")
    assert home.agreed_name() == "user"


@pytest.mark.main_path
def test_impersonation_and_the_options_over_it(home, api_server):
    extra = {"example.com/why not": ["a", "b, c"]}
    fields = {"as": "jörg", "as-uid": "7", "as-groups": ["one", "two, three"], "as-user-extra": extra}
    home.write(with_user(config(api_server), **fields))
    groups = ["one", "two, three", "system:authenticated"]
    assert home.agreed_user() == {"username": "jörg", "uid": "7", "groups": groups, "extra": extra}
    assert home.agreed_name("--as=sam", impersonate_user="sam") == "sam"
    assert home.agreed_user("--as-group=four", impersonate_groups=["four"])["groups"][0] == "four"
    token = api_server.tokens["controllers"]
    assert home.agreed_name(f"--token={token}", api_key=token) == "jörg"
    assert "blank" in home.refusal(impersonate_user=" ")


@pytest.mark.parametrize(
    ("url", "user", "authorization"),
    [
        ("https://{}/k8s/clusters/c-1/", {"token": "t"}, "Bearer t"),
        ("https://{}/prefix?x=1", {"username": "jö", "password": "p:w"}, "Basic asO2OnA6dw=="),
        ("https://jo:p%40w@{}", {"client-certificate": "admin.crt", "client-key": "admin.key"}, "Basic am86cEB3"),
        ("http://{}", {"token": "t", "as": "jo"}, None),
        ("{}", {}, None),
    ],
)
def test_what_is_sent_to_each_form_of_address(home, api_server, url, user, authorization):
    for name in ("admin.crt", "admin.key"):
        home.write((api_server.folder / name).read_bytes(), f".kube/{name}")
    certificates = api_server.folder if url.startswith("https") else None
    with serving(Recorder, certificates, answer=lambda *_: (200, {"gitVersion": "v1.33.0"})) as server:
        trust = {} if certificates else {"certificate-authority": None}
        home.write(config(api_server, user, {"server": url.format(server.address), **trust}))
        home.kubectl("version")
        home.client().request("GET", "/version")
    theirs, ours = ((path, sent["Authorization"], sent["Impersonate-User"]) for path, sent, _ in server.seen)
    assert ours == theirs
    assert ours[1] == authorization
    assert "@" not in home.client().transport.server


def test_an_address_with_credentials_and_no_scheme_is_https(home, api_server):
    home.write(config(api_server, None, {"server": api_server.url.removeprefix("https://")}))
    assert who_is(home.client())["username"] == "admin"


def test_a_rejected_task_takes_up_a_new_token_but_no_other_context(home, api_server, user, nowhere):
    home.write(config(api_server, {"token": "expired"}))
    client = home.client()
    renewed, other = config(api_server, user), config(api_server, name="other")
    home.write(other | {key: other[key] + renewed[key] for key in ("clusters", "users", "contexts")})
    assert who_is(client)["username"] == "user"

    for moved in (config(api_server, user, {"server": nowhere}), config(api_server)):
        home.write(config(api_server, {"token": "expired", "as": "jo"}))
        client = home.client()
        home.write(moved)
        with pytest.raises(ApiError, match="did not accept the credentials"):
            who_is(client)


def test_a_pods_service_account_serves_only_where_no_kubeconfig_chooses_a_context(home, api_server, monkeypatch):
    monkeypatch.setattr(access, "SERVICE_ACCOUNT", str(home.folder / "pod"))
    home.environment |= {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(api_server.port)}
    assert "no such file" in home.refusal()
    home.write(api_server.ca_cert.read_bytes(), "pod/ca.crt")
    home.write("expired", "pod/token")
    client = home.client()
    home.write(api_server.tokens["user"], "pod/token")
    assert who_is(client)["username"] == who_is(home.client(host=api_server.url))["username"] == "user"
    assert "no such file" in home.refusal(kubeconfig="gone")

    home.write(config(api_server) | {"current-context": ""})
    assert who_is(home.client())["username"] == "user"
    assert who_is(home.client(context="test"))["username"] == "admin"
    home.write(config(api_server) | {"current-context": "gone"})
    assert "no context gone" in home.refusal()
    home.write(config(api_server))
    assert who_is(home.client())["username"] == "admin"


def test_a_task_in_a_pod_never_falls_back_on_its_service_account(home, api_server, monkeypatch):
    monkeypatch.setattr(access, "SERVICE_ACCOUNT", str(home.folder / "pod"))
    home.environment |= {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(api_server.port)}
    home.write(api_server.ca_cert.read_bytes(), "pod/ca.crt")
    home.write(api_server.tokens["admin"], "pod/token")
    path = home.write(config(api_server, {"token": "expired"}))
    client = home.client()
    path.unlink()
    with pytest.raises(ApiError, match="did not accept the credentials"):
        who_is(client)


def test_what_is_taken_although_kubectl_refuses_it(home, api_server):
    embedded = {"certificate-authority": "gone", "certificate-authority-data": encoded(api_server.ca_cert)}
    unverified = {"tls-server-name": "other.test", "insecure-skip-tls-verify": True}
    for path, cluster in (("~/config", {}), ("config", embedded), ("config", unverified)):
        home.write(config(api_server, None, cluster), "config")
        home.environment["KUBECONFIG"] = path
        assert home.kubectl("auth", "whoami").returncode != 0
        assert who_is(home.client())["username"] == "admin"
