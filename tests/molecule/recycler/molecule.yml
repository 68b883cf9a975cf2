---
scenario:
  name: recycler
  test_sequence: [prepare, converge, idempotence, verify, side_effect, cleanup]
