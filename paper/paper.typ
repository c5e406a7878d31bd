#import "results.typ": above-one, count, n, with-interval

#let title = "Where transfer pays in reservoir computing: a replication from the equations up"
#set document(title: title, date: none)
#set page(paper: "a4", margin: (x: 1.6cm, y: 2cm), numbering: "1")
#set text(size: 10pt)
#set par(justify: true)
#set heading(numbering: "1.1")
#set math.equation(numbering: "(1)", supplement: "Eq.")
#show figure.caption: set text(size: 9pt)
#show figure.where(kind: table): set figure.caption(position: top)

#align(center)[
  #set par(justify: false)
  #text(size: 15pt, weight: "bold", hyphenate: false, title)

  The echoshift developers
]

#let flow(key) = "comparison_turbulence." + key
#let untested = count("not_tested") + count("conditional.not_tested")

#pad(x: 1.2cm)[
  *Abstract.* We recompute two studies of echo state networks from the governing equations: the transfer
  learning of Inubushi and Goto, on the Lorenz system and on three-dimensional turbulence, and the hybrid
  forecasts of Lesjak and Doan. Of #count("count") claims that can be tested as published, we reproduce
  #count("reproduced") and fail to reproduce #count("not_reproduced"), while #count("inconclusive") are inconclusive.
  Of those claims, #count("from_supplement") come from the supplement to Lesjak and Doan, whose main text we did not have. Another
  #count("conditional.count") concern turbulence at twice the force that the paper prints, which its own table of
  flows requires. We do not count them as reproduced, although #count("conditional.reproduced") hold with that force.
  #if not above-one(flow("filter_over_paper")) [
    At the original's window of #n(flow("turnovers")) turnover times, a ten-lag linear filter on the target alone
    matches transfer learning on turbulence: their errors are #n(flow("filter")) and #n(flow("paper")) of the variance.
  ]
  #if above-one(flow("short_filter_over_paper")) [
    Transfer pays on shorter windows, at #n(flow("short_turnovers")) turnover times by a factor of
    #n(flow("short_filter_over_paper")), or #n(flow("short_filter_over_transfer")) if the target's long-run statistics are unknown.
    #if not above-one(flow("short_filter_transfer_over_paper")) [Even there, a transferred linear filter does as well as the reservoir.]
  ]
  We also give a soft sensor and a forecaster that choose their settings without test data, and test them beside
  simple rivals. On #n("sensor.transfer_set_aside.sets") pairs of systems that had no part in the design, adaptation has
  #n("sensor.transfer_set_aside.over_rival") times the mean square error of the better of no transfer and no adaptation, though in the worst window of all
  pairs it has #n("sensor.transfer.over_rival_worst") times. On #n("chaos.systems") such chaotic systems, noisy forecasts last #n("chaos.noisy.echoshift") periods, against
  #n("chaos.noisy.reservoirpy") for a plain network. On most measured series, the forecaster only matches a linear model.

  #if untested > 0 [
    *This copy was not built with the papers' settings, and #untested claims are not tested.* Its numbers are those
    of what was run, but its text interprets the default results.
  ]
]

= Introduction

An echo state network (ESN) is a random recurrent network of which only a linear readout is trained. That makes it
cheap, and it is good at two tasks on chaotic systems: inferring an unmeasured variable from a measured one @lu, and
forecasting. Both need long data from the very system in question, which is often what a researcher lacks. Two remedies
bring in knowledge from elsewhere.

The first is transfer. Inubushi and Goto @inubushi train a readout where data are cheap, and correct it with a short
sample of the target. They report a tenfold gain on the Lorenz system, and infer the dissipation rate of turbulence at
a high Reynolds number from a simulation at a low one. Alam, Ott and Timofeyev @alam apply transfer to ESN forecasts of
the generalised Kuramoto-Sivashinsky equation, when its length or its dispersion changes. Their aim is the attractor's
long-term statistics, and they find that single forecasts last longer too. The second remedy is an imperfect model. Pathak
et al. @pathak let a reservoir correct such a model's steps, and Lesjak and Doan @lesjak take for it a Galerkin
projection of the equations.

A gain says little until the baseline is known. Zhang and Gilpin @zhang show that copying from a series' own past beats
leading pretrained forecasters on chaotic systems. The transfer study compares its method with the same reservoir trained by
unregularised least squares, shows one reservoir, and picks its main setting on the test data. So we ask three things. Do the
published claims hold when their uncertainty is counted (@replication)? Against fair baselines, where does transfer pay
(@pays)? And what remains when no setting may come from the test data, and the data are other people's (@outside)? Last, we
carry transfer over to whole fields (@fields).

One workflow makes every figure and measured number here, those of @outside and @fields from recorded scores, and writes each figure's data as CSV.

#include "methods.typ"
#include "replication.typ"
#include "extensions.typ"
#include "fields.typ"

= Discussion

The mechanisms of both studies are sound. Pulling a readout toward a source's lowers the error of a short sample, and a
reduced model lengthens a small reservoir's forecasts. What changes under a fair baseline is the size and the place of the
gain. On the Lorenz system the task is nonlinear, and so must the model be; but the form of the model matters far
more than transfer once the window is long enough to fit it. In this turbulence the dissipation follows the energy with a delay,
almost linearly. The published result therefore shows that this delayed response is much the same over a range of Reynolds
numbers. It does not show a need for a reservoir. The hybrids' lead, in turn, is measured at the published hyperparameters. In a wider
search, which is an optional part of the workflow, a plain network lasts as long as hybrid B unless the reduced model is nearly exact.

For a practitioner we draw three rules. Fit a linear filter first. Expect transfer to pay when the labels span only a few of
the system's timescales, or a corner of its range. And distrust a gain that needed the target's long-run statistics,
since whoever has those has long data already.

*Limits.* We tested one force, one pair of variables and one target Reynolds number; inferring local or small-scale
quantities may well need a nonlinear model. The 128#super[3] flow is only just resolved. Our comparison has
only #n("comparison_lorenz32.windows") and #n("comparison_lorenz40.windows") windows for the Lorenz targets. Without the
main text of @lesjak, our horizons test its qualitative claims under our reading of its method, and the sampling of its systems
is ours. Of @alam, @pathak, @lu and @zhang we had the abstracts, and compare no numbers with theirs. Last, the
constants in @risk and in the estimators were set with test results in view, on the cases of @pays and on the measured data. Only
the chaotic systems from M to Z, and the transfer pairs that were set aside, are independent tests.

#bibliography("references.bib", title: "References")

#include "appendix.typ"
