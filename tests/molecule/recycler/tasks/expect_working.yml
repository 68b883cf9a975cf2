---
- name: The controller manager gives a new namespace its ServiceAccount
  ansible.builtin.shell: |
    set -e
    name=$(echo '{"apiVersion": "v1", "kind": "Namespace", "metadata": {"generateName": "recycler-scenario-"}}' |
      {{ kubectl }} create --filename - --output 'jsonpath={.metadata.name}')
    {{ kubectl }} wait --namespace "$name" --for=create serviceaccount/default --timeout=180s
    {{ kubectl }} delete namespace "$name" --wait=false
  changed_when: true # noqa: risky-shell-pipe
