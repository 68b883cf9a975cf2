"""The playbook patch_nodes. Only examine.py, packages.py, reboot.py and `read_system` touch a host."""
