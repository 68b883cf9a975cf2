"""Makes this checkout importable as the collection, whatever its folder is called."""

import os
import sys

from support import paths

paths.prepare()
sys.path.insert(0, str(paths.COLLECTIONS))
os.environ["ANSIBLE_COLLECTIONS_PATH"] = str(paths.COLLECTIONS)
