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
  horizontal: {slope: 3.3042, linear_gain: 1.3406, gain: 0.0, width: 0.0, estimate: 19.925}
  vertical: {slope: 5.3076, linear_gain: 1.7496, gain: 0.0, width: 0.0, estimate: 8.4829}
  tilt_bandwidth: 10.454032913786659
  max_tilt: 0.7
  max_speed: 2.0
  anfis:
    x:
      along:
        span: 0.738055
        centres: [0.00430527, 0.254635, 0.800882]
        widths: [0.103731, 0.146042, 0.298275]
      across:
        span: 0.372304
        centres: [-0.0879726, 0.289767, 0.761884]
        widths: [0.264211, 0.185786, 0.329487]
      consequents:
      - [-0.0196003, -0.854815, -0.113855]
      - [-0.0177411, -0.676071, -0.0901846]
      - [-0.00963039, -0.623449, -0.0867842]
      - [0.0305315, 0.432654, 0.285339]
      - [0.0240517, 0.550389, 0.224768]
      - [0.0113927, 0.587486, 0.213675]
      - [0.00745467, 0.448041, 0.309894]
      - [0.016207, 0.48083, 0.286256]
      - [0.0287642, 0.493699, 0.270935]
      max_gain: 0.781707
    y:
      along:
        span: 0.750512
        centres: [3.03177e-05, 0.249505, 0.799907]
        widths: [0.100229, 0.148982, 0.30004]
      across:
        span: 0.366343
        centres: [-0.0263022, 0.241207, 0.789319]
        widths: [0.190653, 0.178628, 0.315066]
      consequents:
      - [-0.00801107, -0.985646, -0.158474]
      - [-0.0035993, -0.826205, -0.139382]
      - [-0.00272152, -0.770716, -0.136827]
      - [0.0183688, 0.108229, 0.360612]
      - [0.0142875, 0.191325, 0.311735]
      - [0.0092643, 0.240896, 0.299163]
      - [0.0343568, 0.514583, 0.246226]
      - [0.0283869, 0.503252, 0.252501]
      - [0.0245277, 0.531122, 0.23309]
      max_gain: 0.775978
    z:
      along:
        span: 0.339936
        starts: [-0.1, 0.199524, 0.699945]
        ends: [0.0298038, 0.300647, 1.1]
        rises: [0.1, 0.200392, 0.400111]
        falls: [0.199862, 0.400591, 0.1]
      across:
        span: 0.111832
        starts: [-0.1, 0.1965, 0.678925]
        ends: [0.0361668, 0.311422, 1.1]
        rises: [0.1, 0.195404, 0.416927]
        falls: [0.230166, 0.41575, 0.1]
      consequents:
      - [5.64448e-05, 0.0997409, 4.72142e-06]
      - [6.8125e-05, 0.104698, -3.01643e-06]
      - [8.0605e-05, 0.107576, -1.47625e-05]
      - [0.00245156, 0.0967152, 0.0072264]
      - [0.00236185, 0.101065, 0.00604049]
      - [0.00231812, 0.104683, 0.0052454]
      - [0.00660051, 0.0888536, 0.0167178]
      - [0.00690935, 0.0915907, 0.0143711]
      - [0.0068346, 0.0955329, 0.0113121]
      max_gain: 0.110441
training:
  position: {switching: anfis, seed: 0, updates: 600, seconds: 7.1}
