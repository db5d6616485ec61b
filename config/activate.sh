# pixi sources this, so that the messages that `make setup` builds are found with nothing else to source.
_install="$PIXI_PROJECT_ROOT/install"
export AMENT_PREFIX_PATH="$_install:$CONDA_PREFIX"
export CMAKE_PREFIX_PATH="$_install:$CONDA_PREFIX"
export LD_LIBRARY_PATH="$_install/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
# The checkout comes first, so that edits to the Python need no build.
export PYTHONPATH="$PIXI_PROJECT_ROOT:$_install/lib/python3.11/site-packages${PYTHONPATH:+:$PYTHONPATH}"
unset _install
