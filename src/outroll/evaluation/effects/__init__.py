"""What a contact changes, as figures of the tally."""
