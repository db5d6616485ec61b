# The position loop at one measurement. Arrays are x, y, z in the world frame, z up.
std_msgs/Header header
float64[3] reference_position      # m
float64[3] reference_velocity      # m/s
float64[3] reference_acceleration  # m/s^2
float64 reference_yaw              # rad
float64[3] sliding                 # s, m/s
float64[3] gain                    # K1, m/s^2
float64[3] disturbance             # the estimated force per unit mass, m/s^2
float64[3] acceleration            # commanded, without gravity, m/s^2
