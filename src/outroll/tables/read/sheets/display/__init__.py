"""What a sheet shows otherwise than its values say, for each kind of file."""
