"""Closed forms and NumPy references for the tests of propagation."""

import numpy as np

WAVELENGTH, PITCH = 532e-9, 8e-6
OPTICS = {"wavelength": WAVELENGTH, "pitch": PITCH}


def make_coordinates(shape, pitch=PITCH):
    """Return y and x, which are zero at the sample shape // 2."""
    steps = np.broadcast_to(pitch, 2)
    y, x = ((np.arange(n) - n // 2) * step for n, step in zip(shape, steps, strict=True))
    return y[:, None], x[None, :]


def make_gaussian_beam(shape, waist, z, pitch=PITCH, wavelength=WAVELENGTH):
    """Return the paraxial beam at a distance from its waist."""
    y, x = make_coordinates(shape, pitch)
    q = 1 + 1j * z * wavelength / (np.pi * waist**2)
    return np.exp(-(x**2 + y**2) / (waist**2 * q) + 2j * np.pi * (z / wavelength % 1)) / q


def propagate_angular_spectrum(field, z, wavelength=WAVELENGTH, pitch=PITCH, grid=None):
    """Propagate in float64, on a periodic grid that is by default the field's."""
    height, width = field.shape[-2:]
    spectrum = np.fft.fft2(field.astype(complex), grid, axes=(-2, -1))
    fy, fx = map(np.fft.fftfreq, spectrum.shape[-2:], np.broadcast_to(pitch, 2))
    kz = 2 * np.pi * np.sqrt((wavelength**-2 - fy[:, None] ** 2 - fx**2).astype(complex))
    return np.fft.ifft2(spectrum * np.exp(1j * kz.real * z - kz.imag * abs(z)))[..., :height, :width]


def sum_rayleigh_sommerfeld(field, z, indices, wavelength=WAVELENGTH, pitch=PITCH):
    """Sum the first Rayleigh-Sommerfeld integral directly, at each (y, x) in `indices`."""
    k, steps = 2 * np.pi / wavelength, np.broadcast_to(pitch, 2)
    y, x = np.indices(field.shape)
    values = []
    for row, column in indices:
        r = np.sqrt(z**2 + ((y - row) * steps[0]) ** 2 + ((x - column) * steps[1]) ** 2)
        values.append(np.sum(field * z / (2 * np.pi * r**2) * (1 / r - 1j * k) * np.exp(1j * k * r)) * steps.prod())
    return np.array(values)


def generate_smooth_field(rng, shape, band=0.1):
    """Return complex noise that is band-limited to `band` cycles per pixel, with a maximum magnitude of 1."""
    fy, fx = map(np.fft.fftfreq, shape)
    field = np.fft.ifft2((rng.normal(size=shape) + 1j * rng.normal(size=shape)) * (np.hypot(fy[:, None], fx) < band))
    return field / abs(field).max()


def compute_relative_error(result, reference):
    """Return the maximum absolute error divided by the maximum magnitude of `reference`."""
    assert result.shape == reference.shape
    return abs(result - reference).max() / abs(reference).max()
