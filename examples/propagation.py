"""Makes a colour hologram of a motorcycle, and refocuses it: python examples/propagation.py propagation.jpg."""

import sys

import numpy as np
from PIL import Image
from skimage import data

from gofilters.holography import depth_hologram, encode, propagate

OPTICS = {"wavelength": [638e-9, 520e-9, 450e-9], "pitch": 8e-6}
NEAR, FAR, SHAPE = 2e-3, 8e-3, (500, 750)
FRAME_COUNT = 12  # averaging frames with independent random phases reduces speckle


def main(output_path):
    image, _, disparity = data.stereo_motorcycle()  # unknown disparities are Inf, and emit no light
    finite_disparities = disparity[np.isfinite(disparity)]
    focus_distances = np.interp(
        [50, 13], [finite_disparities.min(), finite_disparities.max()], [FAR, NEAR]
    )  # the motorcycle, and the shelves
    intensities = 0
    for seed in range(FRAME_COUNT):
        field = depth_hologram(
            image,
            disparity - finite_disparities.min(),
            depth_max=float(np.ptp(finite_disparities)),
            near=NEAR,
            far=FAR,
            layers=24,
            phase="random",
            seed=seed,
            occlusion=True,
            srgb=True,
            shape=SHAPE,
            **OPTICS,
        )
        intensities += abs(propagate(field, -focus_distances, **OPTICS)) ** 2 / FRAME_COUNT
    hologram = encode(field, "amplitude", peak=1, bits=8)
    panels = [hologram, *(255 * intensities.clip(0, 1) ** (1 / 2.2)).astype(np.uint8)]
    montage = Image.fromarray(np.hstack([np.moveaxis(panel, 0, -1) for panel in panels]))
    montage.reduce(2).save(output_path, quality=80)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "propagation.jpg")
