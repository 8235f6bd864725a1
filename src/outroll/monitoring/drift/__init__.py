"""Have the rows changed?"""
