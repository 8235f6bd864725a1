"""Learns whom a contact changes, from a trial with a control group."""
