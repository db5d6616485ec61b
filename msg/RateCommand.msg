# The setpoint of the vehicle's rate loop. The stamp is that of the measurement that it answers.
std_msgs/Header header
float64[3] body_rates  # about body x (forward), y (left) and z (up), rad/s
float64 thrust         # along body z, per unit of the vehicle's nominal mass, m/s^2: 9.81 hovers
