#import "results.typ": displays, n, see, with-interval

#let line(key) = with-interval("fields." + key)
#let plane(key) = with-interval("fields.plane." + key)

= Transfer for fields <fields>

#displays("fields_line.md", "fields_plane.md")

We ask what a source is worth for two tasks on a whole field: to forecast it, and to rebuild it from a few probes. These scores are recorded
too (commit #n("fields.commit")). Both estimators ran with their default settings. Those of the local model were designed on other runs of the
equation below.

== A short line teaches a long one

The forecaster's local model gives every point the same random nodes, which read a few neighbours. A point's change in one step is a linear
readout of the nodes within nine points, and all points share that readout. Its size therefore does not depend on the domain's. We fit it to
4,000 snapshots of the Kuramoto-Sivashinsky equation at $L = 35.2$, and forecast $L = 100$ at the same spacing. A forecast is valid until its
error exceeds 0.4 of the field's root mean square, for at most 13 Lyapunov times. The long-run statistic is the spatial spectrum of a free run
of 4,000 steps.

With no data from the target, the model lasts #line("longer.0.reuse.valid") Lyapunov times (#see("fields_line.md")). Its spectrum is off by
#line("longer.0.reuse.spectrum")% of the variance, where the true equations from another start are off by #line("longer.0.persistence.spectrum")%.
So a change of length alone needs no correction.

We then add the dispersion $-0.1 u_(x x x)$, a change of the kind that Alam et al. @alam study, and keep the same unit of time. The source's model now lasts
#line("dispersive.0.reuse.valid"). From eight snapshots of the target, @transfer restores #line("dispersive.8.transfer.valid"), and a model of those
snapshots alone lasts #line("dispersive.8.scratch.valid") and often breaks down in a long run. At 30 snapshots the two are
#line("dispersive.30.transfer.valid") and #line("dispersive.30.scratch.valid"), and at 120 they are alike. Transfer thus pays only for a few dozen
snapshots, because each one already holds an example for every point. The spectrum separates the models less well. With dispersion a run of this
length is a poor sample, and the true equations themselves are off by #line("dispersive.0.persistence.spectrum")%.

== A plane from sixteen probes

We rebuild the velocity on a plane of the 64#super[3] flow, at $32 times 32$ points, from the three components at sixteen probes. The probes
are placed from the 32#super[3] flow, which is also the source. The rival is linear stochastic estimation, with its lags and its ridge penalty chosen
within the window. The test is the end of the one target run, in six blocks.

A nonlinear model is not needed. From 800 snapshots, the soft sensor on the target alone has #plane("800.scratch_over_linear") times the rival's
mean square error (#see("fields_plane.md")). The source does help. With it, that ratio is #plane("800.transfer_over_linear"), and from 100 snapshots
#plane("100.transfer_over_linear"). Nearly all of this gain is there without any target data, since the source's model as it is leaves
#plane("0.reuse") of the variance, and the best adapted one #plane("800.transfer"). What the source supplies is a long sample of the correlations between
probes and plane, which differ little between the two flows. No method recovers even half of the variance from so few probes.
