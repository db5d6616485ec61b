# What the attitude controller is asked for. Arrays are roll, pitch, yaw.
std_msgs/Header header
float64[3] angle       # rad, with R = Rz(yaw) Ry(pitch) Rx(roll)
float64 thrust 9.81    # along body z, per unit of the vehicle's nominal mass, m/s^2: 9.81 hovers
float64[3] excitation  # added to the command in identification flights, rad/s
