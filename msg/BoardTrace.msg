# What the exported controller did at one tick, in onboard mode. Arrays are roll, pitch, yaw, in REP 103 as in the
# design; the fields are those of ControlState, Reference and Estimate.
uint32 tick
float32[3] command
float32[3] sigma
float32[3] equivalent
float32[3] switching
float32[3] reference_acceleration
float32[3] reference_rate
float32[3] reference_angle
float32[3] reference_lead
float32[3] estimate_acceleration
float32[3] estimate_rate
float32[3] estimate_angle
float32[3] estimate_disturbance
float32[3] estimate_rate_innovation
float32[3] estimate_angle_innovation
