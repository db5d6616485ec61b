"""Each log format, read into one `Flight` in SI units and REP 103 frames."""
