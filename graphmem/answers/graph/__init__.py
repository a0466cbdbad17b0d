"""The graph that memories make, and the questions that it answers. The graph view draws the same one."""
