"""The metadata is in pyproject.toml; colcon builds the package through CMakeLists.txt."""

from setuptools import setup

setup()
