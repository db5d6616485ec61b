# To the board, in answer to one BoardState. There is no other heartbeat.
uint8 RELEASE=0  # the pilot shall fly
uint8 ENGAGE=1
uint8 FOLLOW=2   # ignored unless the board is engaged

uint8 protocol         # the first field in every version
uint8 action
bool onboard           # the board runs the exported controller
bool pilot_thrust      # the pilot keeps the throttle
uint32 session         # of the state that this answers
uint64 design
uint32 tick            # of the state that this answers
float32[3] setpoint    # offboard: body rates, forward, right, down, rad/s; onboard: Target.angle (REP 103), rad
float32[3] excitation  # Target.excitation, rad/s
float32 thrust         # per unit of nominal mass, m/s^2
