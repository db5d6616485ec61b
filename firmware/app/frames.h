/* Between the board's frames and the exported controller's (REP 103). Each conversion is its own inverse. */
#ifndef FRAMES_H
#define FRAMES_H

/* Forward, right, down <-> forward, left, up. */
static inline void convert_body(const float from[3], float to[3]) {
  to[0] = from[0];
  to[1] = -from[1];
  to[2] = -from[2];
}

/* That body in north, east, down <-> the other in east, north, up. */
static inline void convert_attitude(const float from[4], float to[4]) {
  const float scale = 0.70710678f;
  to[0] = scale * (from[0] + from[3]);
  to[1] = scale * (from[1] + from[2]);
  to[2] = scale * (from[1] - from[2]);
  to[3] = scale * (from[0] - from[3]);
}

#endif
