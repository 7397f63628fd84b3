"""Timings against other libraries. Run `python start.py benchmark`."""
