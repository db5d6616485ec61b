"""Plants, scenarios and closed-loop rollouts."""
