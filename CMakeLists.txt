cmake_minimum_required(VERSION 3.22)
project(smc_rl_control)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

# The ROS wheels on PyPI export include folders of the machine that built them.
foreach(target builtin_interfaces::builtin_interfaces__rosidl_generator_py std_msgs::std_msgs__rosidl_generator_py)
  if(TARGET ${target})
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
    set(present "")
    foreach(folder IN LISTS folders)
      if(EXISTS "${folder}")
        list(APPEND present "${folder}")
      endif()
    endforeach()
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${present}")
  endif()
endforeach()

file(GLOB messages RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES std_msgs)
# pixi keeps Python's headers inside the source folder, from where CMake refuses to export them.
set_target_properties(${PROJECT_NAME}__rosidl_generator_py PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")

# The message generator has already claimed ament_python_install_package for this name. Its empty __init__.py may
# be as new as ours, and CMake would then take it to be up to date.
install(CODE "file(REMOVE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${PYTHON_INSTALL_DIR}/${PROJECT_NAME}/__init__.py\")")
install(DIRECTORY ${PROJECT_NAME} DESTINATION "${PYTHON_INSTALL_DIR}" PATTERN __pycache__ EXCLUDE)
install(DIRECTORY config firmware launch DESTINATION share/${PROJECT_NAME} OPTIONAL PATTERN __pycache__ EXCLUDE)

function(install_program name module call destination)
  file(WRITE "${PROJECT_BINARY_DIR}/programs/${name}" "#!/usr/bin/env python3\nfrom ${module} import main\n\n${call}\n")
  file(CHMOD "${PROJECT_BINARY_DIR}/programs/${name}"
    PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/programs/${name}" DESTINATION ${destination})
endfunction()

install_program(smc-rl smc_rl_control.cli.main "main()" bin)
foreach(node
    reference_model kalman_estimator smc_controller policy_inference position_controller
    builtin_vehicle gazebo_vehicle microros_vehicle recorder visualizer)
  install_program(${node} smc_rl_control.ros.process "main(\"${node}\")" lib/${PROJECT_NAME})
endforeach()

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(graph test/ros TIMEOUT 900 WORKING_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
