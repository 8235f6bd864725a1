"""What goes into a paper or a validation report: methods, tables and an ROC figure."""
