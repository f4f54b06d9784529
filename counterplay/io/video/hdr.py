"""From HDR to ordinary colours, by the curves of BT.2100 and the reference white of BT.2408."""

from functools import cache

import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc

from counterplay.core.arrays import Array, Image

HDR_TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)

#: In nits: a white shirt, and the peak of the display that HLG is graded on.
_WHITE, _HLG_PEAK = 203, 1000
#: Light up to this share of white is kept. All that is brighter is eased into the rest.
_KNEE = 0.75
_LUMINANCE = np.array([[0.2627, 0.6780, 0.0593]])
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


def tone_mapped(signal: Array, transfer: int, primaries: int) -> Image:
    """`signal` is 16-bit RGB in one of the `HDR_TRANSFERS`."""
    light = _light(transfer)[signal]
    if transfer == ColorTrc.ARIB_STD_B67:  # HLG stores the scene's light, to which a display adds contrast.
        light *= cv2.pow(cv2.transform(light, _LUMINANCE), 0.2)[..., None] * (_HLG_PEAK / _WHITE)
    if primaries != ColorPrimaries.BT709:
        light = np.maximum(cv2.transform(light, _BT2020_TO_BT709), 0)
    # All three channels are dimmed alike, which keeps the hue.
    peak = np.maximum(np.maximum.reduce(cv2.split(light)), _KNEE)
    light *= ((1 - (1 - _KNEE) * np.exp((_KNEE - peak) / (1 - _KNEE))) / peak)[..., None]
    return cv2.convertScaleAbs(cv2.pow(light, 1 / 2.4), alpha=255)


@cache
def _light(transfer: int) -> Array:
    """For each 16-bit value: in PQ a share of white, and in HLG a share of the peak."""
    signal = np.linspace(0, 1, 2**16)
    if transfer == ColorTrc.SMPTE2084:
        power = signal ** (32 / 2523)
        ratio = np.maximum(power - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * power)
        light = 10_000 / _WHITE * ratio ** (8192 / 1305)
    else:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(signal <= 0.5, signal**2 / 3, upper)
    return light.astype(np.float32)
