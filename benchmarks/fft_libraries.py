"""The candidates for the DNS's transforms, on what it asks of them: the columns of one plane."""

from importlib.util import find_spec

from harness import header, measure, row

CALLS = 300


def transform(library, size):
    import numpy as np
    import pyfftw

    source, target = (pyfftw.zeros_aligned((size, size + 8), "c8")[:, :size] for _ in range(2))
    if library == "pyfftw":
        call = pyfftw.FFTW(source, target.T, axes=(0,), flags=["FFTW_ESTIMATE"]).execute
    elif library == "ducc0":
        from ducc0.fft import c2c

        call = lambda: c2c(source, axes=(0,), out=target)  # noqa: E731
    elif library == "scipy":
        from scipy.fft import fft

        call = lambda: fft(source, axis=0, overwrite_x=True)  # noqa: E731
    else:
        module = np.fft if library == "numpy" else __import__(library)
        call = lambda: module.fft(source, axis=0, out=target)  # noqa: E731
    return lambda: len([call() is None for _ in range(CALLS)])


if __name__ == "__main__":
    sizes = (32, 64, 96, 128, 256)
    header("ns for a transform of length", *sizes)
    for library in filter(find_spec, ("pyfftw", "mkl_fft", "ducc0", "scipy", "numpy")):
        row(library, *(f"{1e9 * measure(transform, library, n)[0] / CALLS / n:.0f}" for n in sizes))
