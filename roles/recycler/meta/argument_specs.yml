---
argument_specs:
  main:
    short_description: Set up, repair or remove the volume recycler
    description:
      - Run it on the masters. It puts the pod template on all of them, then sets the flags and restarts the
        controller manager on one at a time, and puts the old configuration back if it does not come up.
      - A working template of the admin's own is kept.
    options:
      recycler_state:
        description:
          - Whether the masters have the template and the flags. The role takes V(present) if it is not set.
          - The upgrade playbooks leave a kubeadm cluster's recycler alone unless this or O(recycler_image) is set.
          - V(present) sets a missing flag, points one that names a missing, invalid or unmounted file at the role's
            template, and updates the image of its own or openshift-ansible's template. V(absent) removes such flags,
            restarts, and removes that file.
          - Both keep a working file elsewhere, and a template that was edited in more than the image. An invalid file
            at the role's own path is first copied to C(recycler_pod.yaml.rejected-TIME).
        type: str
        choices: [present, absent, ""]
      recycler_image:
        description:
          - The recycler pod's image.
          - On OpenShift the default is C(openshift_volume_recycler_image), or else follows from C(oreg_url).
            On kubeadm it is V(docker.io/library/busybox:1.37).
        type: str
