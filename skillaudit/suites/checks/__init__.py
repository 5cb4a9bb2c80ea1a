"""The checks behind `suite check`. Each plays a request in some other way, and asks how it is graded."""
