"""The way to the server, beside kubectl."""

import datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support.control_plane import ControlPlane
from support.kube.home import PLANTED, config, who_is
from support.kube.servers import Proxy, Recorder, serving

NAME = "api.cluster.test"
LOGIN, IN_URL = f"jö:{PLANTED}@/:", f"j%C3%B6:{PLANTED}%40%2F%3A"


@pytest.fixture
def proxy(api_server):
    with serving(Proxy, target=api_server.port, login="") as server:
        yield server


def route(home, proxy, **options):
    """What both asked of the proxy."""
    assert home.agreed_name(**options) == "admin"
    assert len(proxy.seen) in (0, 2) and len(set(proxy.seen)) < 2, proxy.seen
    return proxy.seen[0] if proxy.seen else None


def behind_proxy(plane, **cluster):
    return config(plane, None, {"server": f"https://{NAME}", "tls-server-name": "localhost", **cluster})


@pytest.mark.parametrize(
    ("url", "kind", "login"),
    [
        ("http://{}", "http", ""),
        ("{}", "http", ""),
        (f"http://{IN_URL}@{{}}/", "http", LOGIN),
        (f"{IN_URL}@{{}}", "http", LOGIN),
        ("socks5://{}", "socks", ""),
        (f"socks5://{IN_URL}@{{}}", "socks", LOGIN),
        ("socks5h://{}", "socks", ""),
    ],
)
def test_each_form_of_a_proxys_url(home, api_server, proxy, url, kind, login):
    proxy.login = login
    home.write(behind_proxy(api_server))
    home.environment["https_proxy"] = url.format(proxy.address)
    assert route(home, proxy) == (kind, f"{NAME}:443", login)


def test_a_proxy_with_tls_of_its_own(home, api_server):
    with serving(Proxy, api_server.folder, target=api_server.port, login="") as proxy:
        home.write(config(api_server, None, {"proxy-url": f"https://{proxy.address}"}))
        assert route(home, proxy)


def test_proxy_url_beats_the_variables_and_the_options_beat_it(home, api_server, proxy, nowhere):
    home.write(config(api_server, None, {"proxy-url": f"http://{proxy.address}"}))
    home.environment |= {"NO_PROXY": "*", "HTTPS_PROXY": nowhere}
    assert route(home, proxy)
    who_is(home.client(no_proxy="127.0.0.1"))
    assert len(proxy.seen) == 2


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_the_variables_never_apply_to_loopback(home, api_server, proxy, host):
    home.write(config(api_server, None, {"server": f"https://{host}:{api_server.port}"}))
    home.environment["HTTPS_PROXY"] = proxy.address
    assert route(home, proxy) is None


@pytest.mark.parametrize(
    ("variables", "is_used"),
    [
        ({"NO_PROXY": "*"}, False),
        ({"no_proxy": "a.test, 0.0.0.0 ,"}, False),
        ({"NO_PROXY": "0.0.0.0:{port}"}, False),
        ({"NO_PROXY": "0.0.0.0/8"}, False),
        ({"NO_PROXY": "0.0.0.0:1"}, True),
        ({"NO_PROXY": "a.test 0.0.0.0"}, True),
        ({"NO_PROXY": "a.test", "no_proxy": "*"}, True),
        ({"HTTPS_PROXY": "", "HTTP_PROXY": "{proxy}", "ALL_PROXY": "{proxy}"}, False),
    ],
)
def test_no_proxy(home, api_server, proxy, variables, is_used):
    # This address leads to the server on loopback, but Go does not count it as loopback.
    home.write(behind_proxy(api_server, server=f"https://0.0.0.0:{api_server.port}"))
    for name, value in {"HTTPS_PROXY": "{proxy}", **variables}.items():
        home.environment[name] = value.format(port=api_server.port, proxy=proxy.address)
    assert bool(route(home, proxy)) == is_used


def test_plain_http_through_a_proxy_keeps_each_group_apart(home, api_server):
    with serving(Recorder, answer=lambda *_: (200, {"gitVersion": "v1.33.0"})) as proxy:
        cluster = {"server": f"http://{NAME}/prefix", "proxy-url": f"http://jo:pw@{proxy.address}"}
        home.write(config(api_server, {"as": "jo", "as-groups": ["a", "b"]}, cluster))
        home.kubectl("version")
        home.client().request("GET", "/version")
    names = ("Host", "Proxy-Authorization", "Impersonate-Group")
    theirs, ours = ([path, *map(sent.get_all, names)] for path, sent, _ in proxy.seen)
    assert ours == theirs


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_refusing_proxy_is_named_without_its_password(home, api_server, proxy, scheme):
    home.write(behind_proxy(api_server, **{"proxy-url": f"{scheme}://jo:{PLANTED}@{proxy.address}"}))
    assert f"through the proxy {scheme}://{proxy.address}" in home.refusal()


def test_the_servers_certificate_is_checked_unless_told_otherwise(home, api_server):
    home.write(config(api_server, None, {"tls-server-name": "other.test"}))
    assert "other.test" in home.agreed_refusal()
    home.write(config(api_server, None, {"certificate-authority": None}))
    assert "certificate" in home.agreed_refusal()
    home.environment["SSL_CERT_FILE"] = str(api_server.ca_cert)
    assert home.agreed_name() == "admin"
    del home.environment["SSL_CERT_FILE"]
    home.write(config(api_server, None, {"certificate-authority": None, "insecure-skip-tls-verify": True}))
    assert home.agreed_name() == "admin"
    assert "certificate" in home.refusal(validate_certs=True)
    home.write(config(api_server, None, {"certificate-authority": None, "insecure-skip-tls-verify": "false"}))
    assert "certificate" in home.agreed_refusal()


def write_chain(folder):
    """root.crt signs intermediate.crt, which signs leaf.crt."""
    issuer, now, day = None, datetime.datetime.now(datetime.timezone.utc), datetime.timedelta(days=1)
    for stem in ("root", "intermediate", "leaf"):
        name, key = x509.Name.from_rfc4514_string(f"CN={stem}"), ec.generate_private_key(ec.SECP256R1())
        issuer = issuer or (name, key)
        use = x509.SubjectAlternativeName([x509.DNSName(NAME)]) if stem == "leaf" else x509.BasicConstraints(True, None)
        builder = x509.CertificateBuilder(issuer[0], name, key.public_key(), 1, now - day, now + day)
        certificate = builder.add_extension(use, critical=True).sign(issuer[1], hashes.SHA256())
        (folder / f"{stem}.crt").write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
        issuer = name, key
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "leaf.key").write_bytes(key.private_bytes(*form))


def test_a_ca_that_is_not_a_root(home, api_server):
    write_chain(home.folder)
    flags = {"kube-apiserver": [f"--tls-sni-cert-key=../leaf.crt,../leaf.key:{NAME}"]}
    with ControlPlane(home.folder / "plane", flags=flags) as plane:
        for trusted in ("intermediate", "leaf"):
            home.write(config(plane, None, {"certificate-authority": f"../{trusted}.crt", "tls-server-name": NAME}))
            assert home.agreed_name() == "admin"
        home.write(config(plane, None, {"certificate-authority": str(api_server.ca_cert), "tls-server-name": NAME}))
        assert "certificate" in home.agreed_refusal()
