"""The learning code beside reservoirpy and OpenReservoirComputing. Needs the `peers` extra.

All get identical weights, float64 and one core, and their answers must agree.
"""

import sys

from harness import header, measure, row

# isort: split
import numpy as np

RIDGE = 1e-2
RUNS, STEPS, HISTORY = 50, 1000, 10
SOURCE, WASHOUT, WINDOW, SAMPLES, TEST = 1_000_000, 2000, 500, 100, 500_000
RATES = np.logspace(-15, 4, 20)


def make_reservoir(size):
    from echoshift.esn import random_reservoirs as draw

    if size == 100:
        return draw.gaussian_reservoir(np.random.default_rng([0, 0]), size, 0.95, 0.2, 0.01)
    return draw.sparse_reservoir(draw.ReservoirSettings(size, 3.5, leak=0.9), 6, (0,))


def make_data(reservoir, steps):
    inputs = np.random.default_rng(1).standard_normal((steps, reservoir.input_weights.shape[1]))
    return inputs, np.roll(inputs, 2, axis=0)


def reservoirpy_nodes(backend, reservoir):
    weights = reservoir.recurrent
    if backend == "jax":
        from jax.experimental.sparse import BCOO
        from reservoirpy.jax.nodes import Reservoir, Ridge

        weights = weights if isinstance(weights, np.ndarray) else BCOO.from_scipy_sparse(weights)
    else:
        from reservoirpy.nodes import Reservoir, Ridge
    node = Reservoir(
        reservoir.size,
        W=weights,
        Win=reservoir.input_weights,
        bias=reservoir.bias,
        lr=reservoir.leak,
    )

    def run(inputs):
        if node.initialized:
            node.reset()
        return node.run(inputs)

    return run, Ridge


def orc_model(reservoir, readout=None):
    """Its bias is one number, so only a reservoir without one can be copied."""
    import equinox
    import jax.numpy as jnp
    from jax.experimental.sparse import BCOO
    from orc.forecaster import ESNForecaster

    size, width = reservoir.input_weights.shape
    model = ESNForecaster(width, size, reservoir.leak, bias=0.0, quadratic=True, Wr_density=0.005)
    links = BCOO.fromdense(jnp.asarray(reservoir.recurrent.toarray()[None]), n_batch=1)
    weights = [links, jnp.asarray(reservoir.input_weights[None])]
    weights.append(model.readout.wout if readout is None else jnp.asarray(readout.T[None]))
    return equinox.tree_at(lambda m: [m.driver.wr, m.embedding.win, m.readout.wout], model, weights)


def fit(library, size, steps):
    reservoir = make_reservoir(size)
    inputs, targets = make_data(reservoir, steps)
    if library == "echoshift":
        from echoshift import fit_ridge

        def blocks():
            return ((states, targets[rows]) for rows, states in reservoir.stream(inputs))

        return lambda: fit_ridge(blocks(), RIDGE / steps)
    if library == "bare BLAS":
        from scipy.linalg import cho_factor, cho_solve

        x = reservoir.drive(inputs)
        return lambda: cho_solve(cho_factor(x.T @ x + RIDGE * np.eye(size)), x.T @ targets)
    if library == "OpenReservoirComputing":
        from orc.utils.regressions import ridge_regression

        model, rest = orc_model(reservoir), np.zeros((1, size))
        return lambda: (
            np.asarray(ridge_regression(model.force(inputs, rest)[:, 0], targets, RIDGE)).T
        )
    run, Ridge = reservoirpy_nodes(library.split()[1], reservoir)
    return lambda: np.asarray(Ridge(RIDGE, fit_bias=False).fit(run(inputs), targets).Wout)


def closed_loop(library):
    from echoshift import Forecaster, ForecastSettings

    series = np.sin(np.outer(np.arange(5000), [0.05, 0.05, 0.11, 0.11, 0.17, 0.17]) + [0, 1] * 3)
    forecaster = Forecaster(ForecastSettings(500, 3.5, 0.3, leak=0.9), washout=HISTORY).fit(series)
    histories = series[100 + 7 * np.arange(RUNS)[:, None] + np.arange(HISTORY + 1)]
    if library == "echoshift":
        return lambda: forecaster.predict(histories, STEPS)[:, :50]
    network = forecaster.fitted_.network
    scaled = network.scaling.apply(histories)
    import jax

    model = orc_model(network.reservoir, network.readout)
    forecast = jax.jit(jax.vmap(lambda history: model.forecast_from_IC(STEPS, history)))
    return lambda: network.scaling.undo(np.asarray(forecast(scaled)))[:, :50]


def sweep(library):
    """Median errors. The peer runs each series once and scores on the test data's Gram matrix."""
    from echoshift import Regression
    from echoshift.systems.lorenz import simulate

    def domain(rho, rows):
        series = simulate((WASHOUT + rows - 1) / 100, rho=rho)
        return [((v - v.mean()) / v.std()).values.T for v in (series.x, series.z)]

    reservoir, split = make_reservoir(100), WASHOUT + SAMPLES * WINDOW
    (x, z), (new_x, new_z) = domain(28, SOURCE), domain(32, SAMPLES * WINDOW + TEST)
    windows = [slice(start, start + WINDOW) for start in range(WASHOUT, split, WINDOW)]

    def ours():
        prior = Regression.of((s, z[r]) for r, s in reservoir.stream(x, WASHOUT)).readouts([0])[0]
        states = reservoir.drive(new_x[:split])
        rest = reservoir.stream(new_x[split:], state=states[-1])
        test = Regression.of((s, new_z[split:][r]) for r, s in rest)
        paths = [Regression.of([(states[w], new_z[w])]).readouts(RATES, prior) for w in windows]
        return np.median([test.mse(path)[:, 0] for path in paths], axis=0)[6:10]

    def theirs():
        states = run(x)[WASHOUT:]
        prior = np.asarray(Ridge(0, fit_bias=False).fit(states, z[WASHOUT:]).Wout)
        states = np.asarray(run(new_x))
        test, truth = states[split:], new_z[split:]
        gram, moments, errors = test.T @ test, test.T @ truth, []
        for window in windows:
            r = states[window]
            values, vectors = np.linalg.eigh(r.T @ r / WINDOW)
            pull = vectors.T @ (r.T @ (new_z[window] - r @ prior)) / WINDOW
            w = prior + vectors @ (pull / (values[:, None] + RATES))
            errors.append(((w * (gram @ w - 2 * moments)).sum(axis=0) + (truth**2).sum()) / TEST)
        return np.median(errors, axis=0)[6:10]

    if library == "echoshift":
        return ours
    run, Ridge = reservoirpy_nodes(library.split()[1], reservoir)
    return theirs


RESERVOIRPY = ["reservoirpy numpy", "reservoirpy jax"]
ALL = [*RESERVOIRPY, "OpenReservoirComputing"]
# Name: function, its arguments, steps, peers, tolerance, repeats.
CASES = {
    "dense-100": (fit, (100, 200_000), 200_000, RESERVOIRPY, 1e-4, 3),
    "dense-100-long": (fit, (100, 2_000_000), 2_000_000, [], 0, 1),
    "sparse-500": (fit, (500, 20_000), 20_000, ALL, 1e-6, 3),
    "sparse-2000": (fit, (2000, 20_000), 20_000, [*ALL, "bare BLAS"], 1e-6, 1),
    "closed-loop": (closed_loop, (), RUNS * STEPS, ["OpenReservoirComputing"], 1e-6, 3),
    "lorenz-sweep": (sweep, (), SOURCE + SAMPLES * WINDOW + TEST, RESERVOIRPY, 0.2, 1),
}

if __name__ == "__main__":
    header("Work", "Library", "µs a step", "Times ours", "Peak MB", "Differs by")
    for name in sys.argv[1:] or CASES:
        prepare, arguments, steps, peers, tolerance, repeats = CASES[name]
        ours = None
        for library in ["echoshift", *peers]:
            seconds, peak, answer = measure(prepare, library, *arguments, repeats=repeats)
            ours = ours or (seconds, answer)
            gap = abs(answer - ours[1]).max() / abs(ours[1]).max()
            speed = f"{1e6 * seconds / steps:.3g}", f"{seconds / ours[0]:.2f}"
            row(name, library, *speed, f"{peak:.0f}", f"{gap:.0e}")
            assert gap <= tolerance, "the answers disagree"
