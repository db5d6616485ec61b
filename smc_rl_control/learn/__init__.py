"""Training and tuning of laws."""
