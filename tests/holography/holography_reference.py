"""NumPy float64 reference implementations of phase retrieval and its quality metrics."""

import numpy as np

OPTICS = {"wavelength": 1064e-9, "pitch": 9.2e-6, "focal_length": 0.2}
MAX_SPOT_OFFSET = OPTICS["wavelength"] * OPTICS["focal_length"] / (2 * OPTICS["pitch"])


def compute_far_field(phase, grid=None, source=None):
    """Return the centred far field, with unit power."""
    beam = np.ones(phase.shape) if source is None else np.asarray(source, float)
    near_field = np.sqrt(beam / beam.sum()) * np.exp(1j * np.asarray(phase, float))
    return np.fft.fftshift(np.fft.fft2(near_field, grid or phase.shape, (0, 1), norm="ortho"))


def compute_metrics(intensity, target):
    constrained = ~np.isnan(target)
    intensity, target = intensity[constrained], np.asarray(target[constrained], float) / np.nansum(target, dtype=float)
    positive = target > 0
    efficiency, ratio = intensity[positive].sum(), intensity[positive] / target[positive]
    dark_tolerance, bright_tolerance = 3.333e-4, 0.1
    return {
        "error": np.linalg.norm(intensity / efficiency - target) / np.linalg.norm(target),
        "twilight": np.maximum(intensity[~positive] / target.max() - dark_tolerance, 0).sum()
        + np.maximum(abs(ratio - 1) - bright_tolerance, 0).sum() * dark_tolerance / bright_tolerance,
        "efficiency": efficiency,
        "uniformity": 1 - (ratio.max() - ratio.min()) / (ratio.max() + ratio.min()),
    }


def run_reference_retrieval(target, phase, method, iterations, source=None, beta=(0.95, 0.5), freeze=17, mixing=0.5):
    """Return the final phase, and the metrics after each iteration."""
    amplitude = np.sqrt(np.nan_to_num(target) / np.nansum(target))
    positive, weights, history = amplitude > 0, amplitude.copy(), []
    step, error_sign, efficiency = 1, 0, 1
    z = u = compute_far_field(phase, target.shape, source)

    def project(field, amplitude=amplitude):
        return amplitude * np.exp(1j * np.angle(field))

    for k in range(iterations):
        if method == "gs":
            z = project(u)
        elif method == "raar":
            w = np.exp(-((k / (0.7 * iterations)) ** 3))
            b = w * beta[0] + (1 - w) * beta[1]
            z = b * project(2 * u - z) + (1 - 2 * b) * u + b * z
        elif method == "mraf":
            z = np.where(np.isnan(target), (1 - mixing) * u, mixing * project(u))
        else:
            if k:
                ratio = abs(u[positive]) ** 2 / amplitude[positive] ** 2 / efficiency
                error_sign, previous_sign = np.sign(ratio - 1), error_sign
                step = np.minimum(step * np.where(error_sign * previous_sign < 0, 0.7, 1.3), 1 if k == 1 else 2)
                weights[positive] *= ratio ** (-0.4 * step)
                efficiency = (abs(u[positive]) ** 2).sum()
            z = project(u if k <= freeze else z, weights)
        phase = np.angle(np.fft.ifft2(np.fft.ifftshift(z))[: phase.shape[0], : phase.shape[1]])
        u = compute_far_field(phase, target.shape, source)
        history.append(compute_metrics(abs(u) ** 2, target))
    return phase, history


def compute_spot_powers(phase, spots, source=None, **optics):
    """Return each spot's peak intensity relative to an ideal single spot, by the Fresnel sum over the pixels."""
    optics = OPTICS | optics
    pitches, scale = np.broadcast_to(optics["pitch"], 2), optics["wavelength"] * optics["focal_length"]
    y, x = np.ix_(*[(np.arange(n) - (n - 1) / 2) * pitch for n, pitch in zip(phase.shape, pitches, strict=True)])
    beam = np.ones(phase.shape) if source is None else np.sqrt(source)
    near_field = beam / beam.sum() * np.exp(1j * np.asarray(phase, float))
    powers = []
    for *z, spot_y, spot_x in spots:
        path = spot_y * y + spot_x * x + sum(z) * (x * x + y * y) / (2 * optics["focal_length"])
        powers.append(abs((near_field * np.exp(-2j * np.pi * path / scale)).sum()) ** 2)
    return np.array(powers)


def compute_phase_distance(a, b):
    return abs(np.angle(np.exp(1j * (np.asarray(a, float) - b))))
