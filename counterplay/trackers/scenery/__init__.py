"""What does not play: shots, the playing surface, the camera's motion and graphics."""
