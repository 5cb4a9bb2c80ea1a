"""Write suites and skills: drafting, distilling, evolving and hardening."""
