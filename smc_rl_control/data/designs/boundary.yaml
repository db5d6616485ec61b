format: 1
units: rad, rad/s, s, m, kg
frames: REP 103
law: boundary
period: 0.02
reference: {a0: 49.594, a1: 320.0, a2: 700.0}
axes:
  roll:
    model: {natural_frequency: 29.850747059328345, damping: 0.830699478, gain: 1.0, delay: 0.04, trusted: true}
    limit: 3.5
    surface: {acceleration: 0.00011222499405488096, rate: 0.1, angle: 8.910670999999999}
    filter: {input_noise: 0.05, drift: 0.0, rate_noise: 0.01, angle_noise: 0.002}
    parameters: {gain: 0.3, width: 0.034999999999999996}
  pitch:
    model: {natural_frequency: 29.850747059328345, damping: 0.830699478, gain: 1.0, delay: 0.04, trusted: true}
    limit: 3.5
    surface: {acceleration: 0.00011222499405488096, rate: 0.1, angle: 8.910670999999999}
    filter: {input_noise: 0.05, drift: 0.0, rate_noise: 0.01, angle_noise: 0.002}
    parameters: {gain: 0.3, width: 0.034999999999999996}
  yaw:
    model: {natural_frequency: 29.850747059328345, damping: 0.830699478, gain: 1.0, delay: 0.04, trusted: true}
    limit: 3.5
    surface: {acceleration: 0.00011222499405488096, rate: 0.1, angle: 8.910670999999999}
    filter: {input_noise: 0.05, drift: 0.0, rate_noise: 0.01, angle_noise: 0.002}
    parameters: {gain: 0.3, width: 0.034999999999999996}
