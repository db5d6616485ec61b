# The position paper's first case: a helix in still air. Its numbers are ours.
kind: position
path:
  - takeoff: {height: 1, duration: 3}
  - helix: {radius: 2, turns: 2, climb: 2, duration: 21}
  - land: {duration: 5}
