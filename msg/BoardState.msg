# From the board, once a period. As on most flight controllers, the body frame is forward, right, down and the
# world frame is north, east, down.
uint8 PROTOCOL=1

uint8 STANDBY=0    # the pilot flies
uint8 ENGAGED=1
uint8 LEVELLING=2  # the fallback: the board levels the vehicle, and then gives it to the pilot

uint8 CAUSE_NONE=0
uint8 CAUSE_RELEASED=1     # by the host
uint8 CAUSE_PILOT=2        # the pilot's switch
uint8 CAUSE_STALE=3
uint8 CAUSE_NOT_FINITE=4
uint8 CAUSE_TILT=5
uint8 CAUSE_OSCILLATION=6
uint8 CAUSE_SENSOR=7
uint8 CAUSE_CLOCK=8
uint8 CAUSE_CONTROLLER=9   # the onboard law's result was not finite
uint8 CAUSE_SELF_TEST=10

uint8 protocol            # the first field in every version
uint8 status
uint8 cause               # why the last engagement ended
bool consent              # the pilot's switch allows engaging
uint32 session            # changes at every boot and at the end of every engagement
uint64 design             # the first 16 hexadecimal digits of the digest
uint32 tick               # periods since boot
uint32 time               # of the measurement, on the board's clock, us
uint32 round_trip         # from a measurement to the arrival of its answer, for the newest command, us
float32[4] quaternion     # w, x, y, z; body to world
float32[3] body_rates     # rad/s
float32[3] position       # world, m; NaN if the board does not know it
float32[3] velocity       # world, m/s
float32[3] rate_setpoint  # what the rate loop follows now, rad/s
float32 thrust            # likewise, per unit of nominal mass, m/s^2
