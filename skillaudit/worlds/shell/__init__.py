"""A simulated shell: it parses command lines, tells which commands they name, and executes nothing."""
