"""From a play to trajectories. Start at `resolve.resolve_play`."""
