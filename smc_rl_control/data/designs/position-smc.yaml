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
position:
  horizontal: {slope: 3.2851, linear_gain: 3.3287, gain: 0.015496, width: 0.0, estimate: 0.0}
  vertical: {slope: 3.3773, linear_gain: 3.2725, gain: 1.3398, width: 0.0, estimate: 0.0}
  tilt_bandwidth: 10.454032913786659
  max_tilt: 0.7
  max_speed: 2.0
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
  command: smc-rl train position-smc.yaml --scenario helix-gusts --seed 0 --switching fixed --no-estimate
  position: {switching: fixed, seed: 0, updates: 1600, seconds: 46.0}
