#import "results.typ": displays, n, see, with-interval

#let case(name, key) = "comparison_" + name + "." + key
#let flow(key) = case("turbulence", key)
#let near(key) = case("turbulence_middle", key)
#let lorenz(key) = case("lorenz32", key)

= Where transfer pays <pays>

#displays("own_windows.pdf", "comparison.md")

All methods here get the same source rows, windows and test rows. Ours, the soft sensor of @sensor, also sees the unlabelled inputs just
before a window. It sees neither the test data nor the target's long-run statistics. Errors are mean squares over the target's variance.

== Turbulence: only on short windows

At the original's window, the linear filter on the target alone has an error of #with-interval(flow("filter")), the original method
#with-interval(flow("paper")), and ours #with-interval(flow("transfer")) (#see("comparison.md")). Ours without transfer has
#with-interval(flow("scratch")). At this length, then, neither the reservoir nor the source is needed.

That changes as the window shrinks (#see("own_windows.pdf")). At #n(flow("short_turnovers")) turnover times the filter's error is
#with-interval(flow("short_filter_over_paper")) times the original method's, which has hardly grown. The reservoir is not the reason: the
filter with transfer has #with-interval(flow("short_filter_transfer_over_paper")) times that error. Both know the target's long-run statistics.
Our method must estimate those from the window, and has #n(flow("short_transfer")) where the original has
#n(flow("short_paper")). What transfer gains without them is the ratio of scratch to ours, #with-interval(flow("short_scratch_over_transfer")).

*The gap in Reynolds number.* We repeat this from a source on #n("flow_turbulence_middle.grid")#super[3] points, at $R_lambda =$
#n("flow_turbulence_middle.reynolds"). For the original method the farther source has #with-interval("gap.paper") times the error of the nearer
at the full window, and #with-interval("gap.short_paper") at the short one. So once each flow is standardised, the gap hardly matters, which
supports the similarity that the original assumes. In physical units it does: reuse has an error of #n(flow("reuse")) from the farther source
and #n(near("reuse")) from the nearer. For ours the two ratios are #with-interval("gap.transfer") and #with-interval("gap.short_transfer").

== Lorenz: the model first, then transfer

The Lorenz equations are unchanged if $x$ and $y$ change sign, so no linear filter of $x$ can give $z$. At the original's window, the original
method has #n(lorenz("paper_over_transfer")) times our error for #n("sweep_lorenz32.target"), and
#n(case("lorenz40", "paper_over_transfer")) times for #n("sweep_lorenz40.target"). These factors are not those of transfer. Our model from
scratch, whose fed-back output suits the noise-free equation for $z$, accounts for #with-interval(lorenz("paper_over_scratch")) and
#with-interval(case("lorenz40", "paper_over_scratch")) of them. That leaves #with-interval(lorenz("scratch_over_transfer")) and
#with-interval(case("lorenz40", "scratch_over_transfer")) to transfer. Errors scatter over decades between windows, hence these wide intervals. Transfer clearly pays on shorter windows:
at #n(lorenz("short_window")) time units it lowers our error by #with-interval(lorenz("short_scratch_over_transfer")). On the longest window the target alone is far better, since our adaptation prefers a model that still suits the source (#see("windows.md")). Noise would cap all such
factors, as #see("recorded_transfer.md") shows.

On two further systems, with two components as inputs and a third as output, transfer gains #with-interval(case("cdv", "scratch_over_transfer"))
on CDV and #with-interval(case("ks", "scratch_over_transfer")) on KS. On KS, though, reuse does as well as adaptation.

The original suggests measuring how alike two attractors are. We whiten the target's features by the source's covariance, and take one over their
root mean square, which needs no labels. Over #n("similarity.targets") Lorenz targets, its rank correlation with the gain from transfer is
#with-interval("similarity.correlation"): too uncertain to decide whether to transfer (#see("own_similarity.pdf")).

== Forecasters

#displays("hybrid_transfer.pdf")

Transfer can help forecasts too @alam, and @transfer applies as it stands. We train the networks of @lesjak on one system and adapt them to a neighbour.
Short forecasts within the target's data choose $mu$, and the source is kept unless the gain exceeds the $exp(25 \/ n)$ that a target of $n$ timescales may show by chance. At its most
favourable length of data, transfer multiplies the better horizon of scratch and reuse by #n("adaptation_cdv_esn.best") for the plain network and
#n("adaptation_cdv_hybrid_b.best") for hybrid B on CDV, and by #n("adaptation_ks19_esn.best") and #n("adaptation_ks19_hybrid_b.best") on KS
(#see("hybrid_transfer.pdf")). At the least favourable, the factors are #n("adaptation_cdv_esn.worst"), #n("adaptation_cdv_hybrid_b.worst"),
#n("adaptation_ks19_esn.worst") and #n("adaptation_ks19_hybrid_b.worst"). Here too the gain lies in a range of lengths: enough data to show the
change, and too few to learn the system afresh. That range comes later for the larger system.

= On other people's data <outside>

These benchmarks need outside data or packages, so the default workflow tabulates their recorded scores (commits #n("sensor.commit") and
#n("chaos.commit")). Both estimators ran with their default settings.

== The soft sensor

#displays("recorded_identification.md", "recorded_transfer_summary.md")

#see("recorded_identification.md") has #n("sensor.identification.sets") data sets for system identification. A model may read a test's first outputs, and then
runs freely. On the Wiener-Hammerstein circuit (Schoukens and Ljung) the error is #n("sensor.wiener_hammerstein.ours") mV, against #n("sensor.wiener_hammerstein.linear") for the best linear model. On Silverbox, an electronic oscillator (Wigren and Schoukens), the error is
#n("sensor.silverbox.ours") mV, where that model has #n("sensor.silverbox.linear"). On two cascaded tanks it is #n("sensor.tanks.ours") V against
#n("sensor.tanks.linear"). Over all tests, our error is #n("sensor.identification.over_rival") times that of the better of a linear model and a constant as a
geometric mean, and #n("sensor.identification.over_rival_worst") times at worst. All these sets shaped the design. On the positioning system EMPS
we have #n("sensor.emps.ours") mm, which is far from the best published models.

We test transfer on #n("sensor.transfer.trials") windows of #n("sensor.transfer.sets") source-and-target pairs (#see("recorded_transfer_summary.md"), and in full
#see("recorded_transfer.md")). The measured ones are a steering mirror (Floren), a ground vibration test of an F-16 (Noël and Schoukens), a battery's state of charge
from 25 °C to 0 °C (Kollmeyer), and hourly weather at New York's airports (nycflights13). Our mean square error is #n("sensor.transfer.over_rival") times that of
the better of scratch and reuse as a geometric mean, and #n("sensor.transfer.over_rival_worst") times in the worst window. On the
#n("sensor.transfer_set_aside.sets") pairs that had no part in the design, these figures are #n("sensor.transfer_set_aside.over_rival") and
#n("sensor.transfer_set_aside.over_rival_worst"). The battery is the hardest measured pair. From the first cold cycle our
error is #n("sensor.battery.ours")% of the charge, against #n("sensor.battery.scratch")% from scratch and
#n("sensor.battery.reuse")% for reuse. From the other cycles, two of which stop short of a deep discharge, its median is #n("sensor.battery_other_cycles.ours")%. The band covers at least 80% of the test in #n("sensor.transfer.covered")% of the windows.

== The forecaster

#displays("recorded_forecasting.md", "recorded_chaos.md")

On measured series and fields (#see("recorded_forecasting.md")), our error is #n("forecaster.forecasting.over_rival") times that of the best of a linear
autoregression, the last season and the last value, as a geometric mean. Nearly all of that gain is on the laser, which is deterministic. Elsewhere
we do about as well as the autoregression: on the hourly series of the M4 competition, the scaled errors are #n("forecaster.m4_hourly.ours") and #n("forecaster.m4_hourly.linear").

We use the dysts collection of chaotic systems, at 30 samples a period, and the score of @zhang: the periods until the running mean of
$200 abs(hat(u) - u) \/ (abs(hat(u)) + abs(u))$ exceeds 30. The short task gives 512 samples of one coordinate, the long one 3,000 of all, and the noisy one
adds 5% noise to those. The forecaster of @forecaster was designed on the systems from A to L. On the #n("chaos.systems") from M to Z, it lasts
#with-interval("chaos.short.echoshift") periods in the short task (#see("recorded_chaos.md")). Parroting lasts
#with-interval("chaos.short.parroting"), the pretrained Chronos-2 #with-interval("chaos.short.chronos"), and an ESN of the reservoirpy
library, after a search of a few dozen settings, #with-interval("chaos.short.reservoirpy"). So the lead over parroting is large, and that over the ESN modest. Every method that learns
the dynamics sometimes runs away, ours included, and the table counts those cases. With noise ours lasts #with-interval("chaos.noisy.echoshift") periods, and the ESN
#with-interval("chaos.noisy.reservoirpy").
