"""The cores that may be used, the compiler and the collector."""
