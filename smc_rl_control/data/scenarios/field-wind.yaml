# The steps and noise of `field` on the whole vehicle, disturbed by wind alone: its drag on the rotors, which sit
# above the centre of mass, tilts the vehicle.
kind: attitude-flight
wind:
  speed: [7, 9]
  gusts: {speed: [6, 12], duration: 1.2, interval: 2}
  turbulence: {wind_speed: 12, height: 5}
attitude:
  duration: 12
  noise: {rate: 0.01, angle: 0.002}
  target: {angle: [-0.3, 0.3], interval: 2}
