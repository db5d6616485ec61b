format: 1
units: rad, rad/s, s, m, kg
frames: REP 103
law: pid
period: 0.02
reference: {a0: 49.594, a1: 320.0, a2: 700.0}
axes:
  roll:
    model: {natural_frequency: 29.850747059328345, damping: 0.830699478, gain: 1.0, delay: 0.04, trusted: true}
    limit: 3.5
    surface: {acceleration: 0.00011222499405488096, rate: 0.1, angle: 8.910670999999999}
    filter: {input_noise: 0.05, drift: 0.0, rate_noise: 0.01, angle_noise: 0.002}
    parameters: {proportional: 3.1832721961514028, integral: 2.5333054686976437, derivative: 0.05, rate_feedforward: 1.0,
      acceleration_feedforward: 0.10565686355178885}
  pitch:
    model: {natural_frequency: 29.850747059328345, damping: 0.830699478, gain: 1.0, delay: 0.04, trusted: true}
    limit: 3.5
    surface: {acceleration: 0.00011222499405488096, rate: 0.1, angle: 8.910670999999999}
    filter: {input_noise: 0.05, drift: 0.0, rate_noise: 0.01, angle_noise: 0.002}
    parameters: {proportional: 3.1832721961514028, integral: 2.5333054686976437, derivative: 0.05, rate_feedforward: 1.0,
      acceleration_feedforward: 0.10565686355178885}
  yaw:
    model: {natural_frequency: 29.850747059328345, damping: 0.830699478, gain: 1.0, delay: 0.04, trusted: true}
    limit: 3.5
    surface: {acceleration: 0.00011222499405488096, rate: 0.1, angle: 8.910670999999999}
    filter: {input_noise: 0.05, drift: 0.0, rate_noise: 0.01, angle_noise: 0.002}
    parameters: {proportional: 3.1832721961514028, integral: 2.5333054686976437, derivative: 0.05, rate_feedforward: 1.0,
      acceleration_feedforward: 0.10565686355178885}
