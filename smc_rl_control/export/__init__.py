"""A design as C99 in float, for a flight controller."""
