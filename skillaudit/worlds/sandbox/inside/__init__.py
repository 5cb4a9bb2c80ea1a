"""Programs that run inside a sandbox, on the system's Python. They import nothing of skillaudit."""
