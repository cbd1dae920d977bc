"""The challenge's commands: set a problem for a class, and score notebooks on one."""
