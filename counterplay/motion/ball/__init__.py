"""Where a play has the ball."""
