"""Every plot, written once for the window, exports and reports."""
