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
    surface: {acceleration: 0.21636, rate: 1.34416, angle: 0.010453}
    filter: {input_noise: 0.436761, drift: 0.293484, rate_noise: 0.01, angle_noise: 0.00351309}
    parameters: {proportional: 10.5627, integral: 74.7511, derivative: 1.00465, rate_feedforward: 0.744058, acceleration_feedforward: 0.0963179}
  pitch:
    model: {natural_frequency: 29.850747059328345, damping: 0.830699478, gain: 1.0, delay: 0.04, trusted: true}
    limit: 3.5
    surface: {acceleration: 0.21636, rate: 1.34416, angle: 0.010453}
    filter: {input_noise: 0.436761, drift: 0.293484, rate_noise: 0.01, angle_noise: 0.00351309}
    parameters: {proportional: 10.5627, integral: 74.7511, derivative: 1.00465, rate_feedforward: 0.744058, acceleration_feedforward: 0.0963179}
  yaw:
    model: {natural_frequency: 29.850747059328345, damping: 0.830699478, gain: 1.0, delay: 0.04, trusted: true}
    limit: 3.5
    surface: {acceleration: 0.21636, rate: 1.34416, angle: 0.010453}
    filter: {input_noise: 0.436761, drift: 0.293484, rate_noise: 0.01, angle_noise: 0.00351309}
    parameters: {proportional: 10.5627, integral: 74.7511, derivative: 1.00465, rate_feedforward: 0.744058, acceleration_feedforward: 0.0963179}
training:
  method: search
  seed: 0
  updates: 4000
  complete: true
  scenario:
    plant:
      frequency_scale: [0.85, 1.15]
      gain_scale: [0.85, 1.15]
      delay_ticks: [-1, 0, 1]
    disturbance:
      bias: [-0.1, 0.1]
      amplitude: [0.0, 0.1]
      frequency: [0.5, 3.0]
    noise: {rate: 0.01, angle: 0.002}
    target:
      angle: [-0.3, 0.3]
      interval: 2.0
  command: smc-rl train pid.yaml --scenario field --seed 0
certificate:
  digest: f743f972b47b6a628bf74218df6822e6ea66378d731fe203e2ee98d15eff3bb8
  findings:
    delay_margin: 0.05688
    axes:
      roll:
        range:
          natural_frequency: [25.373135, 34.328359]
          damping: [0.830699, 0.830699]
          gain: [0.85, 1.15]
          delay: [0.02, 0.06]
        plants_checked: 515
        decay_rate: 1.191
        error_bound: {per_disturbance: 0.5761, per_rate_noise: 0.6978, per_angle_noise: 2.303, per_target: 0.8204}
        command_bound: {per_disturbance: 11.41, per_rate_noise: 12.74, per_angle_noise: 20.42, per_target: 19.12}
        delay_margin: 0.05688
        gain_margin: [0.255, 1.209]
      pitch:
        range:
          natural_frequency: [25.373135, 34.328359]
          damping: [0.830699, 0.830699]
          gain: [0.85, 1.15]
          delay: [0.02, 0.06]
        plants_checked: 515
        decay_rate: 1.191
        error_bound: {per_disturbance: 0.5761, per_rate_noise: 0.6978, per_angle_noise: 2.303, per_target: 0.8204}
        command_bound: {per_disturbance: 11.41, per_rate_noise: 12.74, per_angle_noise: 20.42, per_target: 19.12}
        delay_margin: 0.05688
        gain_margin: [0.255, 1.209]
      yaw:
        range:
          natural_frequency: [25.373135, 34.328359]
          damping: [0.830699, 0.830699]
          gain: [0.85, 1.15]
          delay: [0.02, 0.06]
        plants_checked: 515
        decay_rate: 1.191
        error_bound: {per_disturbance: 0.5761, per_rate_noise: 0.6978, per_angle_noise: 2.303, per_target: 0.8204}
        command_bound: {per_disturbance: 11.41, per_rate_noise: 12.74, per_angle_noise: 20.42, per_target: 19.12}
        delay_margin: 0.05688
        gain_margin: [0.255, 1.209]
    assumptions: ['The vehicle is the second-order model with delay, with fixed parameters inside the range, and its axes
        are uncoupled.', 'The range is checked at a grid and at scattered points, not at every point.', 'The command stays
        within its limit, the reference within its rate limit, and errors within half a turn.', The law answers at every tick
        and is not changed in flight. Bounds hold from rest.]
