# The reference model at one measurement. Arrays are roll, pitch, yaw.
std_msgs/Header header
string design            # the start of the design's digest
float64[3] acceleration  # rad/s^2
float64[3] rate          # rad/s
float64[3] angle         # rad
float64[3] lead          # the target less the reference angle, rad
float64 thrust           # the target's, m/s^2
float64[3] excitation    # the target's, rad/s
