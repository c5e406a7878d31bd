#import "results.typ": beside, captions, claims, claims-table, counted, displays, n

#let title = "Transfer learning and hybrid forecasts with reservoir computers: a replication from the equations up"
#set document(title: title, date: none)
#set page(paper: "a4", margin: (x: 1.6cm, y: 2cm), numbering: "1")
#set text(size: 10pt)
#set par(justify: true)
#set heading(numbering: "1.1")
#set math.equation(numbering: "(1)")
#show figure.caption: set text(size: 9pt)
#show figure.where(kind: table): set figure.caption(position: top)

#align(center)[
  #set par(justify: false)
  #text(size: 15pt, weight: "bold", hyphenate: false, title)

  The echoshift developers
]

#pad(x: 1.2cm)[
  *Abstract.* We recompute two studies of echo state networks on chaotic systems, starting from the
  governing equations: the transfer learning of Inubushi and Goto @inubushi, on the Lorenz system and on
  three-dimensional turbulence, and the hybrid forecasts in the supplement of Lesjak and Doan @lesjak.
  Of #claims.len() checkable claims, we reproduce #counted("reproduced") and fail to reproduce
  #counted("not reproduced").
  #if counted("not tested") > 0 [The other #counted("not tested") are not tested, since this article was not built with the papers' settings for them.]
  We add the spread over reservoirs, a ridge baseline, transfer for closed-loop
  forecasters, and a form of the method that needs no test data. One workflow makes every figure and
  every measured number here.
]

= Methods

*Reservoir and readout.* Both studies drive a fixed random network with the input $u$,
$ x <- (1 - alpha) x + alpha tanh(W x + W_"in" u + b), $
and fit only a linear readout $w$ of features $r$ of its state. Transfer pulls the readout toward the
weights $w_S$ that were learnt on a source domain:
$ w = w_S + (R + mu I)^(-1) (q - R w_S), quad R = chevron.l r r^T chevron.r, quad q = chevron.l r v chevron.r, $ <transfer>
where the means run over the target's samples of the output $v$. The transfer rate $mu = 0$ ignores the
source, $mu = oo$ ignores the target, and $w_S = 0$ gives ridge regression. Since $R$ is nearly singular,
we solve @transfer from a QR factor of the samples, and both limits are exact.

*Turbulence.* A pseudo-spectral solver integrates the Navier-Stokes equations in a periodic box of side
$2 pi$, with the steady force $A (-sin x cos y, cos x sin y, 0)$. It keeps the modes with
$|k| < sqrt(2) N \/ 3$, removes aliases by phase shifts, and takes adaptive fourth-order Runge-Kutta steps.
The original's scheme is available as a setting. Long series consist of independent members, and a
figure says whether they were computed in this run or stored from an earlier one. A stored series is used
only if all its parameters match, and a short live simulation must then agree with the stored source flow.

*Forecasts.* A forecaster feeds its output back as its input. Hybrid B also receives the one-step
prediction of a Galerkin model on the leading POD modes; hybrid A does the same within the space of those
modes. The horizon is the first time at which the error exceeds a fixed fraction of the state's root mean
square, in Lyapunov times. Training, validation and test data share no sample.

= Transfer learning

== The Lorenz system

The task is to infer #n("sweep_lorenz32.output") from #n("sweep_lorenz32.input"), with #n("sweep_lorenz32.source") as the source.
Each domain is standardised by its own long-run statistics and the best
$mu$ is read from the test error, as in the original; both use knowledge that a practitioner lacks.
The figures show the first reservoir that was drawn. For the target at #n("sweep_lorenz32.target") it has its
lowest median error, #n("sweep_lorenz32.shown_mse"), at $mu =$ #n("sweep_lorenz32.shown_mu"), against
#n("sweep_lorenz32.shown_scratch") without transfer.

#displays("transfer_fig1", "transfer_fig2")
#beside("transfer_fig6", "transfer_fig7")

== Turbulence

#let flow(name) = [On #n(name + ".grid")#super[3] points, with $nu =$ #n(name + ".viscosity") and $A =$ #n(name + ".forcing"),
we measure $R_lambda =$ #n(name + ".reynolds") and a turnover time of #n(name + ".turnover_time").]

The original prints the force with $A = 1$, and its Table I gives $R_lambda = 35$ and a turnover time of 0.7 for
the source flow, on $32^3$ points with $nu = 0.064$. #flow("flow_printed_forcing") #flow("flow_turbulence_source")
We infer the #n("sweep_turbulence.output") from the #n("sweep_turbulence.input"), and transfer from
#n("sweep_turbulence.source") to #n("sweep_turbulence.target"), which has $A =$ #n("flow_turbulence_target.forcing").
With #n("sweep_turbulence.samples") training windows and
#n("sweep_turbulence.test_length") time units of test data (the original has 20 and 2000), the lowest median error is
#n("sweep_turbulence.shown_mse"), at $mu =$ #n("sweep_turbulence.shown_mu"), against
#n("sweep_turbulence.shown_scratch") without transfer. The source's readout, unchanged but given
the target's long-run statistics, has an error of #n("sweep_turbulence.shown_reuse").

#displays("table1")
#beside("transfer_fig3", "turbulence_spectra")
#displays("turbulence_vorticity", "transfer_fig4", "transfer_fig5", "transfer_convergence", "dns_validation")

== Other reservoirs, and plain ridge

The original shows one reservoir, and compares it with unregularised least squares. Over
#n("sweep_lorenz32.reservoirs") reservoirs, the gain of the best $mu$ for #n("sweep_lorenz32.target") runs from
#n("sweep_lorenz32.least_gain") to #n("sweep_lorenz32.most_gain"), with a median of
#n("sweep_lorenz32.gain"). The medians for #n("sweep_lorenz40.target") and for turbulence are #n("sweep_lorenz40.gain") and
#n("sweep_turbulence.gain"). Part of any such gain is mere regularisation. Against ridge regression on the
target alone, with its penalty also read from the test error, the three gains are
#n("sweep_lorenz32.ridge_gain"), #n("sweep_lorenz40.ridge_gain") and #n("sweep_turbulence.ridge_gain").
The recipe does not rescale $W$, so a reservoir may never forget its initial state; the figure marks those.

#displays("transfer_seeds")

#place.flush()

= Hybrid forecasts

We had the supplement and the abstract of @lesjak, not its main text, and claim no numerical match with its
figures. The default hyperparameters are those of its Tables 1 to 5. The squared features, the ridge on a sum over
samples, POD without removing the mean, the form of hybrid B and the error threshold follow public code that
credits the authors. Hybrid A is our reading of the abstract. The sampling intervals and the domain of the
Kuramoto-Sivashinsky (KS) equation are our choices.

We measure largest Lyapunov exponents of #n("horizons_cdv.lyapunov_exponent") for the #n("horizons_cdv.system") (CDV)
system and #n("horizons_ks19.lyapunov_exponent") for #n("horizons_ks19.system"), and train on #n("horizons_cdv.training") Lyapunov
times. With #n("horizons_cdv.size") nodes, the mean horizons on CDV are #n("horizons_cdv.esn") for the plain
network, #n("horizons_cdv.hybrid_a") for hybrid A and #n("horizons_cdv.hybrid_b") for hybrid B, against
#n("horizons_cdv.rom") for the reduced model alone. On KS with #n("horizons_ks19.modes") modes they are #n("horizons_ks19.esn"),
#n("horizons_ks19.hybrid_a") and #n("horizons_ks19.hybrid_b"), against #n("horizons_ks19.rom").

The workflow's `search` target repeats the supplement's hyperparameter search, and a wider one that adds a node
bias, denser input weights, a direct path from input to readout, and smaller ridges.
#if "search.md" in captions [Their results are tabulated here.] else [It was not run for this article.]

#displays("hybrid_fig", "horizons", "hybrid_example", "search", "hybrid_search")

#place.flush()

= Extensions

== Transfer for forecasters

@transfer applies to a forecaster's readout too. We train on one system and adapt to a neighbour, choosing
$mu$ on short forecasts within the target's data. The source is kept unless the gain there exceeds
$exp(25 \/ n)$, where $n$ is the target's length in timescales; we set the 25 with these results in view. At its most favourable length of data, transfer multiplies the
better horizon of scratch and reuse by #n("adaptation_cdv_esn.best") for the plain network on CDV, by
#n("adaptation_cdv_hybrid_b.best") for hybrid B on CDV, and by #n("adaptation_ks19_esn.best") and
#n("adaptation_ks19_hybrid_b.best") on KS. At the least favourable, the factors are
#n("adaptation_cdv_esn.worst"), #n("adaptation_cdv_hybrid_b.worst"), #n("adaptation_ks19_esn.worst") and
#n("adaptation_ks19_hybrid_b.worst"). Below 1, transfer does harm.

#displays("hybrid_transfer")

== Transfer without test data

For a practitioner's data we fit three families on the source: reservoirs, linear filters, and random networks of
delayed inputs and fed-back outputs. Cross-validation in free run sets and weighs them. On the target we score
@transfer by cross-validation in contiguous blocks, for several scalings of the input, several priors and every $mu$,
beside models of the target alone, and average all by their scores. A score also counts against a
model that is unstable on the source's inputs, or that leaves a source which nearly fits. The method sees one
window and as many unlabelled rows before it. The error of the original method, with its $mu$ read from the test
data, is #n("comparison.lorenz32") times ours for #n("sweep_lorenz32.target"), #n("comparison.lorenz40") times for #n("sweep_lorenz40.target"),
and #n("comparison.turbulence") times for turbulence. On noise-free Lorenz data, most of that is owed to the
feedback and not to transfer, as the table's errors from scratch show.
The nominal 90% band covers from #n("comparison.least_coverage") to #n("comparison.most_coverage")% of the test data.

The original also suggests measuring how alike two attractors are. We whiten the target's features by the
source's covariance, and take one over their root mean square. This needs no labels. Over Lorenz targets, its rank
correlation with the gain from transfer is #n("similarity.correlation").

#displays("own_comparison", "comparison", "own_similarity")

#place.flush()
#pagebreak(weak: true)

= The claims

Each criterion restates a claim as a range, without regard to our results, and the workflow computes the verdict.
Where there are several reservoirs, the measure is their median. A claim is tested only at the paper's settings, with
at least as much data.

#claims-table("Inubushi & Goto")
#claims-table("Lesjak & Doan")

#bibliography("references.bib", title: "References")
