"""HOTA of other trackers' outputs before and after `join_tracks`, against the human ground truth.

Only the boxes are used. The outputs are BoT-SORT's and ByteTrack's on `soccer_women` and `soccer_youth`, and
one each on `tud_campus` and `basketball_3x3`.
"""

import numpy as np

from tests.support.joining import measure

if __name__ == "__main__":
    results = measure()
    for name, (before, after) in (results | {"mean": np.mean(list(results.values()), axis=0)}).items():
        print(f"{name:26} {before:5.1f} -> {after:5.1f}")
