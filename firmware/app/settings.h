/* The safety limits. Override one with a compiler option, such as -DMAX_THRUST=15.0f. */
#ifndef SETTINGS_H
#define SETTINGS_H

/* The newest command may be this old, or three periods if that is longer. */
#ifndef COMMAND_TIMEOUT_US
#define COMMAND_TIMEOUT_US 60000u
#endif

/* Per unit of nominal mass, m/s^2. */
#ifndef MAX_THRUST
#define MAX_THRUST 19.6f
#endif

/* The cosine of the largest tilt: 60 degrees. */
#ifndef MIN_UPRIGHT
#define MIN_UPRIGHT 0.5f
#endif

/* An oscillation is a body rate that keeps swinging by SWING rad/s from peak to peak, for OSCILLATION_US and at least
 * OSCILLATION_SWINGS times, with no pause of SWING_PAUSE_US. */
#ifndef SWING
#define SWING 1.0f
#endif
#ifndef SWING_PAUSE_US
#define SWING_PAUSE_US 500000u
#endif
#ifndef OSCILLATION_US
#define OSCILLATION_US 1000000u
#endif
#ifndef OSCILLATION_SWINGS
#define OSCILLATION_SWINGS 6u
#endif

/* The fallback turns toward level at LEVEL_GAIN rad/s per rad of tilt, for LEVEL_US. */
#ifndef LEVEL_GAIN
#define LEVEL_GAIN 4.0f
#endif
#ifndef LEVEL_US
#define LEVEL_US 1000000u
#endif

#endif
