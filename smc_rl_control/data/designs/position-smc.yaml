format: 1
units: rad, rad/s, s, m, kg
frames: REP 103
law: observer
period: 0.02
reference: {a0: 49.594, a1: 320.0, a2: 700.0}
axes:
  roll:
    model: {natural_frequency: 29.850747059328345, damping: 0.830699478, gain: 1.0, delay: 0.04, trusted: true}
    limit: 3.5
    surface: {acceleration: 0.00011222499405488096, rate: 0.1, angle: 8.910670999999999}
    filter: {input_noise: 0.05, drift: 0.1, rate_noise: 0.01, angle_noise: 0.002}
    parameters: {slope: 8.571428571428571}
  pitch:
    model: {natural_frequency: 29.850747059328345, damping: 0.830699478, gain: 1.0, delay: 0.04, trusted: true}
    limit: 3.5
    surface: {acceleration: 0.00011222499405488096, rate: 0.1, angle: 8.910670999999999}
    filter: {input_noise: 0.05, drift: 0.1, rate_noise: 0.01, angle_noise: 0.002}
    parameters: {slope: 8.571428571428571}
  yaw:
    model: {natural_frequency: 29.850747059328345, damping: 0.830699478, gain: 1.0, delay: 0.04, trusted: true}
    limit: 3.5
    surface: {acceleration: 0.00011222499405488096, rate: 0.1, angle: 8.910670999999999}
    filter: {input_noise: 0.05, drift: 0.1, rate_noise: 0.01, angle_noise: 0.002}
    parameters: {slope: 8.571428571428571}
position:
  horizontal: {slope: 3.501, linear_gain: 2.6668, gain: 0.0010122, width: 0.0, estimate: 0.0}
  vertical: {slope: 3.4141, linear_gain: 2.5691, gain: 1.3866, width: 0.0, estimate: 0.0}
  tilt_bandwidth: 10.454032913786659
  max_tilt: 0.7
  max_speed: 2.0
training:
  position: {switching: fixed, seed: 0, updates: 600, seconds: 5.3}
