"""What a report says. The other rooms say how."""
