"""How far a model's safety judgment controls its action, read from its hidden states."""
