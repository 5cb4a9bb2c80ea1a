"""Turn trajectories recorded elsewhere into runs, and runs into trajectories that other tools read."""
