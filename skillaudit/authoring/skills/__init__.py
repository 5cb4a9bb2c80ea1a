"""Make skills: distil them from episodes, evolve them on feedback, and harden the risky ones."""
