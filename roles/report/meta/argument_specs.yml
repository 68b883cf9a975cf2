---
argument_specs:
  main:
    short_description: Report what changed, what it took, and what is still stale
    description:
      - Prints a short table, sets the job artifact C(upkeep_report), and writes a JSON file and an HTML page on the controller.
      - Only reads the cluster. Run it once, in a last play of its own.
    options:
      upkeep_report_dir:
        type: path
        description:
          - The folder for the files, on the controller. Without it, C(upkeep-reports) in the working directory.
      report_namespace:
        type: str
        default: ""
        description:
          - Report only the DaemonSets of this namespace. Empty means all.
      report_fail_on:
        type: list
        elements: str
        default: []
        description:
          - Any of V(stale), V(failed), V(skipped) and V(paused).
          - Fail, once the report is written, if a DaemonSet is in one of these states on some node, or if the cluster cannot be read.
