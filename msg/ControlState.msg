# How one command came about. Arrays are roll, pitch, yaw; commands are rates of those angles.
std_msgs/Header header
string law             # the law that made this command
bool fallback          # the policy was late or not finite, and the boundary law stood in
bool idle              # there is no thrust, so the controller starts afresh at the next measurement
float64[3] sigma       # rad
float64[3] equivalent  # u_eq, rad/s
float64[3] switching   # u_sw, rad/s
float64[3] command     # u_eq + u_sw + excitation, after handover and limit, rad/s
