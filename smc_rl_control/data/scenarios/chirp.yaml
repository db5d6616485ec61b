# For identification: hover, with a sweep added to the rate setpoint of each axis.
#   smc-rl fly neural --scenario chirp --record chirp && smc-rl identify chirp
kind: attitude
duration: 40                      # s
chirp:
  amplitude: 0.8                  # rad/s
  start_frequency: 4              # rad/s; the tilt is about amplitude / frequency
  end_frequency: 70               # past the natural frequency, and under half the sample rate
noise: {rate: 0.01, angle: 0.002} # standard deviations, rad/s and rad
