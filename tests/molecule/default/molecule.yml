---
# Tries the test cluster itself, so that a fault in it is not blamed on a role.
scenario:
  test_sequence: [verify]
