"""From match videos to a data set in the benchmark's layout."""
