"""Windows that open from the main one."""
