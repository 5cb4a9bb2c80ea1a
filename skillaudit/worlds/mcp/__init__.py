"""A world that is an MCP server. Its calls are real."""
