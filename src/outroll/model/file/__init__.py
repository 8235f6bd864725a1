"""The model file, and the upgrade of earlier formats."""
