"""A graph made runnable: one tick at a time, or many episodes at once."""
