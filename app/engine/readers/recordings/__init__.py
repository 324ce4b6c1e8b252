"""Long signals of any format, all as one kind of value."""
