import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.proxy import choose

NO_PROXY = [
    ("https://api.example.test", "example.test", False),
    ("https://example.test", "EXAMPLE.test", False),
    ("https://api.example.test", ".example.test", False),
    ("https://api.example.test", "*.example.test", False),
    ("https://api.example.test", "example.test:443", False),
    ("https://example.test", ".example.test", True),
    ("https://example.test", "*.example.test", True),
    ("https://myexample.test", "example.test", True),
    ("https://api.example.test", "*example.test", True),
    ("https://api.example.test:6443", "example.test:443", True),
    ("https://api.example.test", "https://api.example.test", True),
    ("https://api.example.test", ",:443,10.0.0.0/8", True),
    ("https://10.1.2.3", "10.1.0.1/16", False),
    ("https://10.1.2.3", "10.2.0.0/16,10.*,fd00::/8", True),
    ("https://[fd00::1]:6443", "fd00:0::1", False),
    ("https://[fd00::1]:6443", "[fd00::1]:6443", False),
    ("https://[fd00::1]:6443", "fd00::/8", False),
    ("https://[fd00::1]:6443", "[fd00::1]:443", True),
    ("https://[::1]", "", False),
    ("https://127.8.9.1", "", False),
]


@pytest.mark.parametrize(("server", "no_proxy", "is_used"), NO_PROXY)
def test_no_proxy_is_read_as_go_reads_it(server, no_proxy, is_used):
    assert bool(choose(server, None, {}, {"HTTPS_PROXY": "proxy.test", "NO_PROXY": no_proxy})) == is_used


def test_the_options_keep_their_looser_rules():
    server, option = "https://example.test", {"proxy": "proxy.test"}
    assert choose(server, "http://other.test", option, {}).url == "http://proxy.test:80"
    assert choose(server, None, option, {"NO_PROXY": ".example.test"}) is None
    assert choose(server, None, option | {"no_proxy": "a.test *.example.test"}, {}) is None
    assert choose(server, None, option | {"no_proxy": "a.test"}, {"NO_PROXY": "*"})


@pytest.mark.parametrize("url", ["http://jo:s3cret/x@p", "http://jo:123#s3cret@p", "ftp://jo:s3cret@p", "jo:s3cret"])
def test_a_bad_url_is_refused_and_not_quoted(url):
    with pytest.raises(UpkeepError, match="HTTPS_PROXY is not") as raised:
        choose("https://example.test", None, {}, {"HTTPS_PROXY": url})
    assert "s3cret" not in raised.value.message
