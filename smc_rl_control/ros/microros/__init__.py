"""A real vehicle: the flight controller in firmware/, behind a micro-ROS agent."""
