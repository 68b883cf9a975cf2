"""A module's examples, as ansible-doc shows them."""

import json

from . import installs


def examples_of(module):
    name = f"upkeep.cluster.{module}"
    return json.loads(installs.run("ansible-doc", "--json", name))[name]["examples"]
