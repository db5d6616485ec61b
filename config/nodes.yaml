# Parameters that no launch argument sets, at their defaults. Copy this file and pass it as params_file:=...
/**/smc_controller:
  ros__parameters:
    policy_timeout: 0.0     # s; 0 is half a period, or 5 s in lockstep
/**/builtin_vehicle:
  ros__parameters:
    command_timeout: 60.0   # s
/**/gazebo_vehicle:
  ros__parameters:
    command_timeout: 60.0   # s
/**/visualizer:
  ros__parameters:
    path_points: 1000
    path_spacing: 0.05      # m
