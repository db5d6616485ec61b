"""The vehicle in Gazebo. Nothing here needs ROS."""
