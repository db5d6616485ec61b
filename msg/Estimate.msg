# The Kalman filter's state after one measurement. Arrays are roll, pitch, yaw; rates are those of the angles.
std_msgs/Header header
string design                # the start of the design's digest
uint64 tick                  # periods since the controller last started; at 0 every node starts afresh
float64[3] acceleration      # rad/s^2
float64[3] rate              # rad/s
float64[3] angle             # rad
float64[3] disturbance       # at the rate loop's input, rad/s
float64[3] rate_innovation   # measured less predicted, rad/s
float64[3] angle_innovation  # rad
float64[4] quaternion        # as measured: w, x, y, z
float64[3] body_rates        # as measured, rad/s
