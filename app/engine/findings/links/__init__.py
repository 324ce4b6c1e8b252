"""Which variable leads which."""
