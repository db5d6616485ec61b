format: 1
source: >-
  Drones 7(7), 420, 2023, with a0 = 49.594 and a1 = 891.0671. The unit gain and the delay of two ticks are ours.
axes:
  roll: &paper {natural_frequency: 29.850747059328345, damping: 0.8306994780, gain: 1.0, delay: 0.04}
  pitch: *paper
  yaw: *paper
