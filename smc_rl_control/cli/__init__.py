"""Argument parsing and printing. Commands import their work when run, so that --help is quick."""
