---
preflight_phases: [control_plane, nodes]
