"""A world of tables, with tools and conditions compiled from YAML."""
