"""The offsets and gains in which a source's model may see a target."""

import numpy as np

from echoshift.esn.scaling import Scaling, is_constant
from echoshift.filtering.consensus import consensus
from echoshift.models.committee import Committee
from echoshift.tasks.free_runs import FreeRuns

FAR = 3  # Deviations of the source. An input that moves or spreads further has hardly been seen.


def input_scalings(known: Scaling, inputs: np.ndarray) -> dict[str, Scaling]:
    """Return the source's scaling; the same with far-off inputs converted; and the target's own."""
    mean, scale = Scaling.of(inputs)
    scale = np.where(is_constant(inputs), known.scale, scale)
    spread = scale > FAR * known.scale
    moved = spread | (abs(mean - known.mean) > FAR * known.scale)
    converted = Scaling(np.where(moved, mean, known.mean), np.where(spread, scale, known.scale))
    return {
        "source": known,
        **({"converted": converted} if moved.any() else {}),
        "target": Scaling(mean, scale),
    }


def _calibrated(task: FreeRuns, model: Committee) -> tuple[FreeRuns, FreeRuns]:
    """Return the task with the output offsets that suit the model, and with such gains too."""
    answers = consensus(task.unaided.answers([model] * task.fold_count).members, task.trimmed)[0]
    labels = task.labels
    answers = np.where(np.isnan(labels), np.nan, answers)
    (answer_mean, answer_scale), (mean, scale) = Scaling.of(answers), Scaling.of(labels)
    slopes = np.nanmean((answers - answer_mean) * (labels - mean), axis=0) / answer_scale**2
    slopes = np.where(abs(slopes) > 1e-6 * scale, slopes, scale)
    first, second = (
        task.seen_as(task.view._replace(outputs=Scaling(mean - gain * answer_mean, gain)))
        for gain in (task.view.outputs.scale, slopes)
    )
    return first, second


def views_of(task: FreeRuns, model: Committee) -> dict[str, FreeRuns]:
    """Return the target in each view, by its name. `task` has it in the source's."""
    found, inputs = {"source": task}, np.vstack([each.inputs for each in task.recorded])
    for name, scaling in input_scalings(task.view.inputs, inputs).items():
        shifted, rescaled = _calibrated(task.seen_as(task.view._replace(inputs=scaling)), model)
        found |= {f"{name}, new offset": shifted, f"{name}, new offset and gain": rescaled}
    return found
