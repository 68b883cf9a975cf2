"""What the tests share: tools, servers, and ways to run Ansible."""
