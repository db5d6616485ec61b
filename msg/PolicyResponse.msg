# A network law's answer to the request with the same stamp.
std_msgs/Header header
string design         # the start of the design's digest
float64[3] switching  # u_sw for roll, pitch and yaw, rad/s
float64[] memory      # for the next tick
