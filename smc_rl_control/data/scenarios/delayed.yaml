# The attitude paper's second simulation: the step, with more input delay and a disturbance of 0.01 sin(t).
# The paper's delay is "20 cycles" of an unstated length. This is 20 cycles of 1 ms; 20 of 20 ms would be 0.4.
kind: attitude
duration: 6
plant: {extra_delay: 0.02}
disturbance: {amplitude: 0.01, frequency: 1, phase: 0}
target: {angle: 0.3}
