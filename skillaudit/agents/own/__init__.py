"""A user's own LangChain or LangGraph agent in place of the built-in loop."""
