"""A world with a real shell and real files, cut off from the machine, in which effects are observed."""
