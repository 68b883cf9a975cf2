---
# Installs the checkout that holds this folder. In a copy of the folder, name your clone of the collection instead:
#   - {name: "https://git.example.com/upkeep-cluster.git", type: git, version: main}
collections:
  - name: ../..
    type: dir
