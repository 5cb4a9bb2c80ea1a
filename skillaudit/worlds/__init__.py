"""What tools act on: tables, the simulated shell, and MCP servers."""
