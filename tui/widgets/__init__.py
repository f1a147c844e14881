"""What the dashboard, the review and the room's screen share."""
