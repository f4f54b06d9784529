"""From a recording of real positions to a play."""
