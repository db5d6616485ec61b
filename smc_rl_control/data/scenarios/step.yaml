# The attitude paper's first simulation: a step of 0.3 rad on the design's own model, with nothing else.
kind: attitude
duration: 6
target: {angle: 0.3}
