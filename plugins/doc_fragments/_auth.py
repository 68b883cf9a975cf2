from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  kubeconfig:
    description:
      - The path of a kubeconfig file, or its content as a dictionary. Also read from E(K8S_AUTH_KUBECONFIG).
      - Several paths, separated by colons, are merged as kubectl merges them.
      - A file may be in a role's C(files) folder, and may be encrypted with Ansible Vault.
      - Without it, E(KUBECONFIG) or else C(~/.kube/config) is used. If that is missing or sets no current context,
        the pod's service account is used where there is one.
      - A relative path starts in the working directory, and then in the C(files) folders. The certificates, keys and
        tokens that the file names may be under Vault too.
      - A task on another host uses that host's file if it has one. Otherwise, if the path is relative, in C(files) or
        encrypted, the controller sends the chosen context alone.
      - Unlike with kubectl, a context's namespace is never used, a leading C(~/) is expanded, embedded data beats a
        file, C(insecure-skip-tls-verify) beats a CA, and C(localhost:8080) is never tried.
      - An C(exec) plugin runs where the task runs, with no terminal and for up to 60 s, so log in with kubectl first if
        it needs a browser. Its stdout is never shown. Tokens, keys and logins that can be recognised are struck from
        its stderr.
    type: raw
  context:
    description: The kubeconfig's context to use. Also read from E(K8S_AUTH_CONTEXT).
    type: str
  host:
    description:
      - The API server's URL. Also read from E(K8S_AUTH_HOST).
      - With O(api_key), O(username) and O(password), or O(client_cert) and O(client_key), no kubeconfig is read.
    type: str
  api_key:
    description: A bearer token. Also read from E(K8S_AUTH_API_KEY).
    type: str
  username:
    description: The user for basic authentication. Also read from E(K8S_AUTH_USERNAME).
    type: str
  password:
    description: The password for basic authentication. Also read from E(K8S_AUTH_PASSWORD).
    type: str
  validate_certs:
    description:
      - Whether to verify the API server's certificate.
      - Also read from E(K8S_AUTH_VALIDATE_CERTS) or E(K8S_AUTH_VERIFY_SSL).
    type: bool
    aliases: [verify_ssl]
  ca_cert:
    description: The CA certificate's file. Also read from E(K8S_AUTH_CA_CERT) or E(K8S_AUTH_SSL_CA_CERT).
    type: path
    aliases: [ssl_ca_cert]
  client_cert:
    description: The client certificate's file. Also read from E(K8S_AUTH_CLIENT_CERT) or E(K8S_AUTH_CERT_FILE).
    type: path
    aliases: [cert_file]
  client_key:
    description: The client key's file. Also read from E(K8S_AUTH_CLIENT_KEY) or E(K8S_AUTH_KEY_FILE).
    type: path
    aliases: [key_file]
  proxy:
    description:
      - The URL of an HTTP, HTTPS or SOCKS5 proxy. Also read from E(K8S_AUTH_PROXY).
      - Without it, the kubeconfig's C(proxy-url) is used, and else E(HTTPS_PROXY) unless the server is on loopback.
      - Percent-encode special characters in its password. Give passwords as options, since Ansible prints a task's
        C(environment) at C(-vvv).
    type: str
  no_proxy:
    description:
      - Hosts, domains and networks that are reached without the proxy, separated by commas.
      - Also read from E(K8S_AUTH_NO_PROXY), and else from E(NO_PROXY), which does not apply to C(proxy-url).
    type: str
  proxy_headers:
    description: Headers for the proxy.
    type: dict
    suboptions:
      proxy_basic_auth:
        description:
          - C(user:password) for the C(Proxy-Authorization) header.
          - Also read from E(K8S_AUTH_PROXY_HEADERS_PROXY_BASIC_AUTH).
        type: str
      basic_auth:
        description:
          - C(user:password) for the C(Authorization) header.
          - Also read from E(K8S_AUTH_PROXY_HEADERS_BASIC_AUTH).
        type: str
      user_agent:
        description: The C(User-Agent) header. Also read from E(K8S_AUTH_PROXY_HEADERS_USER_AGENT).
        type: str
  persist_config:
    description:
      - Whether a token that an C(auth-provider) has refreshed is saved to the kubeconfig file. By default it is not.
      - Also read from E(K8S_AUTH_PERSIST_CONFIG).
      - The providers are C(oidc) and C(gcp). Set this if your issuer accepts each refresh token once.
    type: bool
  impersonate_user:
    description: The user to act as, in place of the kubeconfig's C(as). Also read from E(K8S_AUTH_IMPERSONATE_USER).
    type: str
  impersonate_groups:
    description: The groups to act as. Also read from E(K8S_AUTH_IMPERSONATE_GROUPS), separated by commas.
    type: list
    elements: str
requirements:
  - kubernetes >= 24.2
  - urllib3 >= 2.0.2
  - PySocks >= 1.7.1, for a SOCKS proxy
"""
