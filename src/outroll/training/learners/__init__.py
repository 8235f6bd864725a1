"""The ways to fit."""
