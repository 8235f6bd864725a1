"""Whom a contact changes, judged against a control group."""
