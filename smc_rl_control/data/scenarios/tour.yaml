# The other kinds of leg, in a breeze, with a payload picked up on the way. Copy it for a path of your own.
kind: position
vehicle: x500                     # a shipped name, or a vehicle file beside this one
payload: {time: 4, mass: 0.3}     # s, kg
wind: {speed: 3}
path:
  - takeoff: {height: 1.5, duration: 3}
  - hover: {duration: 3}
  - step: {by: [1, 0, 0.5], duration: 4}
  - figure_eight: {length: 4, width: 2, duration: 14}
  - waypoints:
      points: [[3, 2, 2], [0, 4, 3, 1.57], [-2, 1, 2], [0, 0, 1, 0]]  # x, y, z in m, and optionally yaw in rad
      speed: 2
  - land: {duration: 3}
