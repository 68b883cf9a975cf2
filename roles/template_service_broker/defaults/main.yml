---
# Empty on purpose: on localhost a default would hide the value that the inventory gives the masters.
# meta/argument_specs.yml says what each variable means when it is unset.
{}
