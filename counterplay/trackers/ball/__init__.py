"""Finding the ball."""
