"""The cores that may be used, and the compiler."""
