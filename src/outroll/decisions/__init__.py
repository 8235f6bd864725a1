"""Threshold rules, money and calibration."""
