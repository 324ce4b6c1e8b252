"""Arrays, compiling, memory and threads."""
