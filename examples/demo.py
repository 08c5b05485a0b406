"""Runs every family of functions on real images, on a GPU if there is one, prints timings and writes a figure."""

import sys
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import skimage.data
from scipy import ndimage

import gofilters as gf


def time_call(function, *arguments, **keywords):
    """Return the result and the milliseconds of a second call, since a GPU compiles its kernel in the first."""
    function(*arguments, **keywords)
    start = time.perf_counter()
    result = function(*arguments, **keywords)
    return result, 1e3 * (time.perf_counter() - start)


def compare_with_scipy(title, name, image, *arguments):
    result, milliseconds = time_call(getattr(gf, name), image, *arguments)
    _, scipy_milliseconds = time_call(getattr(ndimage, name), image, *arguments)
    error = np.abs(result - getattr(ndimage, name)(image.astype(np.float64), *arguments)).max()
    print(f"{title:<44}{milliseconds:8.2f} ms   SciPy {scipy_milliseconds:7.1f} ms   maximum error {error:.2g}")
    return result


def generate_noisy_volume():
    """Return a synthetic 231 x 320 x 320 scan: a ball that is textured by a micrograph, in heavy noise."""
    z, y, x = np.ogrid[-115:116, -160:160, -160:160]
    signal = (z**2 + y**2 + x**2 < 110**2) * skimage.data.cell()[215:535, 230:550] * 40.0
    return np.random.default_rng(0).normal(signal + 20000, 3000).astype(np.uint16)


def report_time(title, function, *arguments, **keywords):
    result, milliseconds = time_call(function, *arguments, **keywords)
    print(f"{title:<44}{milliseconds:8.2f} ms")
    return result


def generate_filter_panels():
    astronaut, volume = skimage.data.astronaut(), generate_noisy_volume()
    yield "photograph", astronaut
    yield (
        "gaussian_filter",
        compare_with_scipy("Gaussian, 512 x 512 x 3 uint8", "gaussian_filter", astronaut, (4, 4, 0)),
    )
    yield "slice of a synthetic uint16 volume", volume[115]
    yield (
        "gaussian_filter in 3-D",
        compare_with_scipy("Gaussian, 231 x 320 x 320 uint16", "gaussian_filter", volume, 2)[115],
    )
    disparity = skimage.data.stereo_motorcycle()[2][:, 120:620]
    yield "disparity with holes", disparity
    filled = report_time("mean around holes, 500 x 500", gf.uniform_filter, disparity, 9, nan_policy="omit")
    yield 'uniform_filter, nan_policy="omit"', filled
    page = skimage.data.page()[:, :191]
    yield "unevenly lit page", page
    yield "local_threshold", report_time("Sauvola threshold, 191 x 191", gf.local_threshold, page, 25)


def generate_edge_and_hologram_panels():
    camera, holography = skimage.data.camera(), gf.holography
    yield "canny", ~report_time("Canny, 512 x 512", gf.canny, camera, sigma=1)
    target = (camera / np.float32(255)) ** 2.2
    hologram = report_time("phase hologram, 512 x 512, 30 iterations", holography.phase_hologram, target, seed=0)
    yield "phase_hologram, at the target's samples", np.minimum(hologram.intensity * target.sum(), 1) ** (1 / 2.2)
    image, _, disparity = (array[:, 120:620] for array in skimage.data.stereo_motorcycle())
    optics = {"wavelength": [638e-9, 520e-9, 450e-9], "pitch": 8e-6}
    scene = {"depth_max": 60, "near": 2e-3, "far": 8e-3, "layers": 24, "srgb": True, "phase": "random"}
    filled = np.nan_to_num(gf.uniform_filter(disparity, 3, nan_policy="omit"), nan=np.inf)
    report_time("depth hologram, 500 x 500 x 3, 24 layers", holography.depth_hologram, image, filled, **scene, **optics)
    # Random phases blur what is out of focus, and a display averages their speckle over several frames.
    fields = [holography.depth_hologram(image, filled, seed=seed, **scene, **optics) for seed in range(8)]
    for title, distance in (("near", 3e-3), ("far", 6.7e-3)):
        intensity = np.mean([abs(holography.propagate(field, -distance, **optics)) ** 2 for field in fields], axis=0)
        yield f"depth_hologram, focused {title}", np.moveaxis(intensity.clip(0, 1) ** (1 / 2.2), 0, -1)


def main(output_path):
    device = gf.devices()[:2][-1]
    print(f"gofilters on {device}, with NumPy arrays. Errors are against SciPy in float64, so rounding gives 0.5.")
    with gf.config(device=device):
        panels = [*generate_filter_panels(), *generate_edge_and_hologram_panels()]
    row_count = -(-len(panels) // 4)
    figure, grid = plt.subplots(row_count, 4, figsize=(12, 3 * row_count), layout="constrained")
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, (title, image) in zip(grid.flat, panels, strict=False):
        axes.imshow(image, cmap=plt.get_cmap("gray").with_extremes(bad="crimson"))
        axes.set_title(title, fontsize=10)
    output_path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(output_path, dpi=90)
    print(f"wrote {output_path}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "demo.png"))
