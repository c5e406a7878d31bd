"""Fits both estimators once, so that numba's compiled code is cached before a user needs it."""

import compileall
import logging

import numpy as np

import echoshift
from echoshift import Forecaster, TransferESN
from echoshift.systems import lorenz

compileall.compile_dir(echoshift.__path__[0], quiet=1)
logging.disable(logging.WARNING)
run = lorenz.simulate(duration=20, interval=0.05).isel(member=0, drop=True).to_dataframe()
noisy = run[["x", "y", "z"]] + 0.3 * np.random.default_rng(0).normal(size=(len(run), 3))
sensor = TransferESN(members=2, size=10).fit(noisy.x, noisy.z).adapt(noisy.x, 2 * noisy.z)
sensor.predict(noisy.x, measured=noisy.z)
Forecaster().fit(noisy).predict_band(noisy, steps=10)
