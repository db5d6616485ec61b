# A gentle rocking for a real aircraft, which nothing holds in place: a steady tilt would carry it away.
kind: attitude
duration: 8                               # s
target: {sway: 0.06, sway_frequency: 4}   # rad, rad/s
