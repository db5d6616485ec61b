# The 0.65 kg frame that is common in work on the position paper's model; it is not confirmed as that paper's.
# Mass, inertia, arm and the rotors' coefficients and inertia are that frame's. The rest is ours.
mass: 0.65
inertia: [7.5e-3, 7.5e-3, 1.3e-2]
arm: 0.23
layout: plus
drag: 0.13
rotor:
  thrust_coefficient: 3.13e-5
  torque_coefficient: 7.5e-7
  max_speed: 400
  idle_speed: 40
  time_constant: 0.02
  inertia: 6.0e-5
  drag_coefficient: 8.0e-5
  height: 0.02
rate_loop: {frequency: 500, gain: [18, 18, 18], integral: 0.3, command_delay: 0.04}
sensors: {position_noise: 0.002, velocity_noise: 0.01, angle_noise: 0.002, rate_noise: 0.01, delay: 0.002}
