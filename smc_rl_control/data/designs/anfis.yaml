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
  horizontal: {slope: 2.5214, linear_gain: 2.0711, gain: 0.0, width: 0.0, estimate: 14.015}
  vertical: {slope: 1.9996, linear_gain: 1.6493, gain: 0.0, width: 0.0, estimate: 10.469}
  tilt_bandwidth: 10.454032913786659
  max_tilt: 0.7
  max_speed: 2.0
  anfis:
    x:
      along:
        span: 0.793437
        centres: [-0.00020831, 0.297229, 0.801171]
        widths: [0.0953062, 0.225417, 0.308254]
      across:
        span: 0.406246
        centres: [-0.110046, 0.251369, 0.754751]
        widths: [0.293467, 0.161753, 0.337769]
      consequents:
      - [-0.156887, -0.617627, -0.14589]
      - [-0.163974, -0.286176, -0.0959255]
      - [-0.156209, -0.344475, -0.051446]
      - [0.264564, 0.567939, 0.32397]
      - [0.285104, 0.814972, 0.215753]
      - [0.276888, 1.26856, 0.144903]
      - [0.506259, 0.298429, 0.426492]
      - [0.5329, 0.401868, 0.342968]
      - [0.542513, 0.630141, 0.159315]
      max_gain: 1.29897
    y:
      along:
        span: 0.738172
        centres: [-0.00027795, 0.267374, 0.798309]
        widths: [0.100471, 0.190561, 0.304633]
      across:
        span: 0.390244
        centres: [-0.0709509, 0.259388, 0.765546]
        widths: [0.281402, 0.166082, 0.333803]
      consequents:
      - [-0.128799, -0.555087, -0.139571]
      - [-0.11831, -0.267496, -0.0991562]
      - [-0.119263, -0.284843, -0.074328]
      - [0.2649, 0.506591, 0.349946]
      - [0.270039, 0.744884, 0.244639]
      - [0.273315, 1.09052, 0.181205]
      - [0.471648, 0.299389, 0.411705]
      - [0.488881, 0.403149, 0.325801]
      - [0.490517, 0.59761, 0.172599]
      max_gain: 1.21747
    z:
      along:
        span: 0.332852
        starts: [-0.1, 0.200513, 0.699702]
        ends: [0.0281818, 0.299778, 1.1]
        rises: [0.1, 0.199503, 0.400203]
        falls: [0.198261, 0.399874, 0.1]
      across:
        span: 0.214115
        starts: [-0.1, 0.189175, 0.672712]
        ends: [0.0196556, 0.328863, 1.1]
        rises: [0.1, 0.165199, 0.414426]
        falls: [0.223652, 0.441308, 0.1]
      consequents:
      - [-0.000640512, 0.258012, -0.000176301]
      - [-0.000147779, 0.23507, -3.18458e-05]
      - [0.000868503, 0.25749, -0.000876231]
      - [0.00955343, 0.436817, 0.0222312]
      - [0.00276164, 0.40623, 0.0289762]
      - [0.00140143, 0.423703, 0.0246907]
      - [-0.00395849, 0.312986, 0.12786]
      - [0.00206503, 0.289545, 0.148233]
      - [0.0040878, 0.300599, 0.138235]
      max_gain: 0.43667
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
  command: smc-rl train anfis.yaml --scenario helix-gusts --seed 0 --switching anfis --estimate
  position: {switching: anfis, seed: 0, updates: 1600, seconds: 36.7}
