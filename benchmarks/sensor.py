"""The soft sensor in use, on one core. docs/benchmark.md says what the data FOLDER holds."""

import logging
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from timeit import repeat

from harness import header, row

# isort: split
import click
import numpy as np

from echoshift import TransferESN
from echoshift.esn.scaling import Scaling
from echoshift.papers.benchmark import catalogue, identification, transfer
from echoshift.papers.benchmark.measures import Answer, timed

FOLDER = click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
STATES, NODES = 6, 16  # The circuit has two filters of third order.


@click.group(help=__doc__)
def main():
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    logging.disable(logging.WARNING)


def live_models(folder):
    """Yield a title, a model and the inputs of a test, for each of three sets that is at hand."""
    for name in ("lorenz_noisy", "f16"):
        if name in catalogue.available("transfer", folder):
            pair = transfer.pair_of(name, folder)
            _, target, tests = pair.windows[-1]
            yield name, TransferESN().fit(*pair.source[0]).adapt(*target), tests[0].inputs
    if "silverbox" in catalogue.available("identification", folder):
        system = identification.SETS["silverbox"](folder)
        yield "silverbox", TransferESN().fit(*system.training), system.tests["multisine"].inputs


def microseconds(model, inputs):
    """Return the time of a row in a stream, and that of a row in a batch."""
    stream = model.stream()
    ways = (lambda: [stream.step(each) for each in inputs], lambda: model.predict(inputs))
    return [1e6 * min(repeat(work, number=1, repeat=3)) / len(inputs) for work in ways]


@main.command()
@FOLDER
def live(folder):
    """Time a streamed row and a row of a batch."""
    header("Set", "A streamed row, µs", "A batch row, µs")
    for name, model, inputs in live_models(folder):
        row(name, *(f"{each:.1f}" for each in microseconds(model, inputs)))


def sampled_cases(folder):
    """Yield a title, a model and a test, for each of two sets that is at hand."""
    if "steam_generator" in catalogue.available("identification", folder):
        system = identification.SETS["steam_generator"](folder)
        yield "Steam generator", TransferESN().fit(*system.training), *system.tests.values()
    if "battery" in catalogue.available("transfer", folder):
        pair = transfer.pair_of("battery", folder)
        _, target, tests = next(each for each in pair.windows if each.case == "first cycle")
        model = TransferESN().fit(*map(list, zip(*pair.source, strict=True))).adapt(*target)
        for number, test in enumerate(tests, start=1):
            yield f"Battery, test {number}", model, test


@main.command()
@FOLDER
@click.option("--every", default=50, help="Rows from one sample to the next.")
def samples(folder, every):
    """Give the RMSE between occasional measurements of the outputs."""
    header("Set", "Output", "With samples", "Without", "The last sample, held")
    for name, model, (inputs, truth) in sampled_cases(folder):
        rows, plain = np.arange(len(truth)), model.predict(inputs)
        measured = np.where((rows % every == 0)[:, None], truth, np.nan)
        answers = np.array([model.predict(inputs, measured), plain, truth[rows - rows % every]])
        scored = (rows % every > 0) & np.isfinite(plain).all(axis=1)
        errors = np.sqrt(np.mean((answers - truth)[:, scored] ** 2, axis=1))
        for output, own in enumerate(errors.T, start=1):
            row(name, str(output), *(f"{each:.3g}" for each in own))


def fit_jax_sysid(system, rows, iterations):
    """Return the free run of a residual network: a linear model, plus a layer in each equation.

    The linear part is fitted first. Adam and then L-BFGS-B train all weights, on standardised data.
    """
    import jax.numpy as jnp
    from jax_sysid.models import LinearModel, Model

    scalings = [Scaling.of(each) for each in system.training]
    u, y = (
        scaling.apply(each)[:rows] for scaling, each in zip(scalings, system.training, strict=True)
    )
    penalties = {"rho_x0": 1e-8, "rho_th": 1e-10}  # The data have very little noise.

    def equation(state, given, linear, inner, outer):
        terms = jnp.concatenate([state, given, jnp.ones(1)])
        return linear @ terms + outer @ jnp.tanh(inner @ terms)

    linear = LinearModel(STATES, 1, 1, feedthrough=True)
    linear.loss(**penalties)
    linear.optimization(adam_epochs=iterations // 20, lbfgs_epochs=iterations // 10, iprint=-1)
    linear.fit(y, u)
    a, b, c, d = linear.ssdata()
    random, weights = np.random.default_rng(0), []
    for part in (np.hstack([a, b]), np.hstack([c, d])):
        inner = random.normal(scale=0.3, size=(NODES, STATES + 2))
        weights += [np.pad(part, ((0, 0), (0, 1))), inner, np.zeros((len(part), NODES))]
    model = Model(
        STATES,
        1,
        1,
        state_fcn=lambda x, u, params: equation(x, u, *params[:3]),
        output_fcn=lambda x, u, params: equation(x, u, *params[3:]),
    )
    model.init(params=weights, x0=linear.x0)
    model.loss(**penalties)
    model.optimization(adam_epochs=iterations // 5, lbfgs_epochs=iterations, iprint=-1)
    model.fit(y, u)

    def run(inputs, measured):
        inputs, first = scalings[0].apply(inputs), scalings[1].apply(measured[: system.lead])
        start = model.learn_x0(inputs[: system.lead], first, RTS_epochs=10, verbosity=False)
        return Answer(scalings[1].undo(np.asarray(model.predict(start, inputs)[0])))

    return run


@main.command()
@FOLDER
@click.option("--iterations", default=10_000, help="L-BFGS-B's, for the peer. Adam gets a fifth.")
@click.option("--rows", default=20_000, help="The training rows that the peer learns from.")
def peer(folder, iterations, rows):
    """Fit Wiener-Hammerstein beside jax-sysid. docs/performance.md says how to install that."""
    system = identification.SETS["wiener_hammerstein"](folder)
    fits = {
        "echoshift": identification.APPROACHES["ours"],
        "jax-sysid": lambda system: fit_jax_sysid(system, rows, iterations),
    }
    header("Wiener-Hammerstein", "RMSE, mV", "Fit, s")
    for name, fit in fits.items():
        with redirect_stdout(sys.stderr):
            run, seconds = timed(fit, system)
            error = identification.tested(run, system, *system.tests.values())["error"]
        row(name, f"{error:.3g}", f"{seconds:.0f}")


if __name__ == "__main__":
    main()
