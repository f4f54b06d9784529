"""Drawing on frames: ids, paths, previews and the view from above."""
