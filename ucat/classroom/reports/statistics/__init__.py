"""What a report says, worked out as numbers and flags."""
