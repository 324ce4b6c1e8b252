"""The manual. It is installed with the product, so that Help works offline."""
