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
    surface: {acceleration: 0.035547, rate: 0.000100637, angle: 43936.0}
    filter: {input_noise: 0.00276278, drift: 0.0202267, rate_noise: 0.01, angle_noise: 0.00309039}
    parameters: {slope: 21.1343}
  pitch:
    model: {natural_frequency: 29.850747059328345, damping: 0.830699478, gain: 1.0, delay: 0.04, trusted: true}
    limit: 3.5
    surface: {acceleration: 0.035547, rate: 0.000100637, angle: 43936.0}
    filter: {input_noise: 0.00276278, drift: 0.0202267, rate_noise: 0.01, angle_noise: 0.00309039}
    parameters: {slope: 21.1343}
  yaw:
    model: {natural_frequency: 29.850747059328345, damping: 0.830699478, gain: 1.0, delay: 0.04, trusted: true}
    limit: 3.5
    surface: {acceleration: 0.035547, rate: 0.000100637, angle: 43936.0}
    filter: {input_noise: 0.00276278, drift: 0.0202267, rate_noise: 0.01, angle_noise: 0.00309039}
    parameters: {slope: 21.1343}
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
  command: smc-rl train observer.yaml --scenario field --seed 0
certificate:
  digest: e23a616b76dbffac874854f3b5fce1fa8070b3ee29cad93da5fc58ef013b6e8e
  findings:
    delay_margin: 0.0247
    axes:
      roll:
        range:
          natural_frequency: [25.373135, 34.328359]
          damping: [0.830699, 0.830699]
          gain: [0.85, 1.15]
          delay: [0.02, 0.06]
        plants_checked: 515
        decay_rate: 0.914
        error_bound: {per_disturbance: 1.023, per_rate_noise: 1.114, per_angle_noise: 2.103, per_target: 0.6905}
        command_bound: {per_disturbance: 16.29, per_rate_noise: 17.24, per_angle_noise: 31.22, per_target: 13.34}
        delay_margin: 0.0247
        gain_margin: [0.053, 1.209]
      pitch:
        range:
          natural_frequency: [25.373135, 34.328359]
          damping: [0.830699, 0.830699]
          gain: [0.85, 1.15]
          delay: [0.02, 0.06]
        plants_checked: 515
        decay_rate: 0.914
        error_bound: {per_disturbance: 1.023, per_rate_noise: 1.114, per_angle_noise: 2.103, per_target: 0.6905}
        command_bound: {per_disturbance: 16.29, per_rate_noise: 17.24, per_angle_noise: 31.22, per_target: 13.34}
        delay_margin: 0.0247
        gain_margin: [0.053, 1.209]
      yaw:
        range:
          natural_frequency: [25.373135, 34.328359]
          damping: [0.830699, 0.830699]
          gain: [0.85, 1.15]
          delay: [0.02, 0.06]
        plants_checked: 515
        decay_rate: 0.914
        error_bound: {per_disturbance: 1.023, per_rate_noise: 1.114, per_angle_noise: 2.103, per_target: 0.6905}
        command_bound: {per_disturbance: 16.29, per_rate_noise: 17.24, per_angle_noise: 31.22, per_target: 13.34}
        delay_margin: 0.0247
        gain_margin: [0.053, 1.209]
    assumptions: ['The vehicle is the second-order model with delay, with fixed parameters inside the range, and its axes
        are uncoupled.', 'The range is checked at a grid and at scattered points, not at every point.', 'The command stays
        within its limit, the reference within its rate limit, and errors within half a turn.', The law answers at every tick
        and is not changed in flight. Bounds hold from rest.]
