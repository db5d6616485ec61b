"""The ROS 2 graph: thin nodes around the control blocks, the vehicles and the recorder."""
