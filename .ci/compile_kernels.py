"""Loads cuFFT, and compiles every CUDA kernel to PTX in both precisions. Needs no GPU."""

from types import SimpleNamespace

from cupy.cuda import cufft
from cupyx.scipy.fftpack import get_fft_plan  # noqa: F401
from numba import complex64, complex128, cuda, float64, int32, int64
from numba.cuda import dispatcher

from echoshift.systems.navier_stokes import gpu_kernels

HOPPER = 9, 0
# Functions that a kernel calls are compiled for the current device, and here there is none.
dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=HOPPER)

print("cuFFT", cufft.getVersion())
kernels = {name for name, value in vars(gpu_kernels).items() if hasattr(value, "forall")}
for number in (complex64, complex128):
    modes, points = number[:, ::1], number.underlying_float[:, ::1]
    sums, k = float64[:, ::1], int32[:, ::1]
    signatures = {
        "form_products": (points, points, float64[::1]),
        "update_modes": (*[modes] * 4, int64[:, ::1], modes, sums, int64, number),
        "sum_by_square": (modes, k, int64[::1], int64[::1], sums, complex128),
        "sum_at_points": (modes, complex128[:, ::1], sums, k, int64),
    }
    assert set(signatures) == kernels, "a kernel has no signature here"
    for name, signature in signatures.items():
        ptx, _ = cuda.compile_ptx(getattr(gpu_kernels, name).py_func, signature, cc=HOPPER)
        assert ".entry" in ptx
        print(name, number, len(ptx), "characters of PTX")
