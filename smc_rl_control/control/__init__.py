"""The maths: pure functions on CasADi symbols, and the numbers they take."""
