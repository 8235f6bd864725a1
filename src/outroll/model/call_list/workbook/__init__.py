"""The list as a workbook for those who call."""
