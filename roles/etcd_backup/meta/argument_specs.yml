---
argument_specs:
  main:
    short_description: Take a checked etcd snapshot, with the control plane's configuration
    description: Runs on the hosts of C(masters) and C(etcd). Each run makes a new backup, and none is ever removed.
    options:
      etcd_backup_dir:
        type: str
        description: Where backups go on each host. Unset, it is V(/var/backups/upkeep).
