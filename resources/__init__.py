"""Files that ship with the product."""
