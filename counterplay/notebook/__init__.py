"""How scenes, plays, results and progress show themselves in a notebook."""
