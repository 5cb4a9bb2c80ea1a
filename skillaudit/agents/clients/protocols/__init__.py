"""The protocols in which clients talk to models, as far as the relay must read and edit them."""
