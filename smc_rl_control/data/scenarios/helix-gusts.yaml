# The position paper's second case: the helix in strong, changing wind, with a mass 20 % off. Its numbers are ours.
kind: position
mass_scales: [0.8, 1.2]           # one of these multiplies the true mass
wind:
  speed: [7, 9]                   # m/s, from any side: a force of about a quarter of the weight
  gusts: {speed: [2, 4], duration: 2, interval: 5}
  turbulence: {wind_speed: 8, height: 3}
path:
  - takeoff: {height: 1, duration: 3}
  - helix: {radius: 2, turns: 2, climb: 2, duration: 21}
  - land: {duration: 5}
chatter_budget: 10                # m/s³
