"""The benchmark. docs/performance.md has its method and results."""

import sys

from support import paths

paths.prepare()
sys.path.insert(0, str(paths.COLLECTIONS))
