# What is being flown. Latched, so that a bag says what it holds.
uint16 FORMAT=1
uint16 format    # the version of the topics and messages in a bag
string plant     # builtin, gazebo or microros
string scenario  # as YAML; empty if the targets come from outside
uint32 seed
