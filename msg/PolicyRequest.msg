# All that a network law needs for one tick. The policy node keeps no state.
std_msgs/Header header
float64[] signals  # the law's Signals for roll, then pitch, then yaw
float64[] memory   # the law's memory, in the same order
