#import "results.typ": n

= Methods

== Reservoirs and transfer

Both studies drive a fixed random network with the input $u$,
$ x <- (1 - alpha) x + alpha tanh(W x + W_"in" u + b), $
and fit only a linear readout $w$ of features $r$ of its state. Transfer pulls the readout toward the
weights $w_S$ that were learnt on a source domain:
$ w = w_S + (R + mu I)^(-1) (q - R w_S), quad R = chevron.l r r^T chevron.r, quad q = chevron.l r v chevron.r, $ <transfer>
where the means run over the target's samples of the output $v$. The transfer rate $mu = 0$ ignores the
source, $mu = oo$ ignores the target, and $w_S = 0$ gives ridge regression. Since $R$ is nearly singular,
we solve @transfer from a QR factor of the samples, and both limits are exact.

In replicating @inubushi we keep two of its choices that use knowledge which a practitioner lacks. Each domain is
standardised by its own long-run statistics, and the best $mu$ is read from the test error. We call this
_the original method_. Its simplest rival is a _linear filter_: least squares on the last ten values of the input
and a constant, from the target's window alone. The _filter with transfer_ puts those same features in
@transfer, with both of the original's advantages.

== The systems

A pseudo-spectral solver integrates the Navier-Stokes equations in a periodic box of side
$2 pi$, with the steady force $A (-sin x cos y, cos x sin y, 0)$. It keeps the modes with
$|k| < sqrt(2) N \/ 3$, removes aliases by phase shifts, and takes adaptive fourth-order Runge-Kutta steps.
Long series consist of independent members, which @checks examines one by one. They take hours, so the workflow
uses stored members if all parameters match, and a short live run must then agree with the stored source flow.

The Lorenz and Charney-DeVore (CDV) systems are integrated by the classical Runge-Kutta scheme, and the
Kuramoto-Sivashinsky (KS) equation by its exponential form. Chaos turns a difference in the last bit into
another series, so these three use only operations whose rounding is the same on every processor.

== Hybrid forecasts

A forecaster feeds its output back as its input. Hybrid B also receives the one-step
prediction $K(u)$ of a Galerkin model on the leading modes of a proper orthogonal decomposition: its input is
$[K(u); u]$, and its next state is $w^T [K(u); r]$. Hybrid A does the same on the coefficients of those modes. The
horizon is the first time at which the error exceeds #n("horizons_cdv.threshold") of the state's root mean square, in
Lyapunov times. Training, validation and test data share no sample.

We had the supplement @supplement and the abstract of @lesjak, not its main text, and claim no numerical match with its
figures. The hyperparameters are those of its Tables 1 to 5. The squared features, the ridge on a sum over
samples, the decomposition without removing the mean, the form of hybrid B and the error threshold follow public
code that credits the authors. Hybrid A is our reading of the abstract. The sampling intervals and the length of
the KS domain are our choices.

== A soft sensor that needs no test data <sensor>

For a practitioner's data, every choice must come from the training data. Three families are a linear readout
$ hat(v)_t = w^T [x_t, z_t, 1], quad z_t = [u_t, ..., u_(t-p+1), hat(v)_(t-1), ..., hat(v)_(t-l)], $
whose random nodes $x$ read $z$: reservoirs ($p = 1$, $l = 0$), linear filters (no nodes), and delay networks (no recurrent
weights). In the state-space families every weight is trained:
$ [s_(t+1), hat(v)_t] = M [h_t, u_t, s_t, 1], quad h_t = f(V [u_t, s_t, 1]), $
where $f$ is tanh or the cube, or there is no $h$. Balanced truncation of a long linear filter gives the start, and
Levenberg-Marquardt steps minimise the error of the free run, along with the first state of each piece of the data.
A free run feeds back $hat(v)$ and never a measured value. Such runs through four held-out folds choose all settings.
An ensemble Kalman filter sets the state from any outputs that are measured.

The best candidates share a committee of eight members. Three quarters of the shares go in proportion to the inverse square of
each one's held-out error, and one quarter by stacking, whose weights from four folds are too noisy to stand alone. The answer is the
interquartile mean of the members, so a candidate that fails far from the labels is outvoted. Without a source, the answer is drawn
toward the best linear model where the members disagree, but never out of the labelled range.

On the target, the candidates are the source's model, with or without a new offset and gain; each family under the penalty
$(w - w_0)^T (lambda R + mu I) (w - w_0)$, where $R$ holds the source's second moments; and models of the target alone.
That penalty is @transfer at $lambda = 0$, and otherwise pools the two sets of rows. Folds give a candidate an error $e$, but
show only what happens near the labels. So we replace that error by the risk
$ (e + c) [(1 + F / (e + c)) (1 + F' / (e' + c))]^0.35. $ <risk>
Here $F$ is how much more error the candidate has on the source's data than the source's own model, and $c$ is four times the variance
of the source's mean error over as many rows as the target has. New offsets and gains may lower the error of the source's model by more
than $c$, to $e'$. Then $F'$ is the same as $F$ on the source's data, moved likewise, and otherwise it is zero. _Reuse_ is the source unchanged,
whose risk is its error. _Scratch_ is the sensor fitted to the target alone.

The 90% band scales the spread between the members by a conformal factor, which is set for each range of one input or of the
prediction. It widens with the doubt about the state, with $c$, and outside the labelled range.

== A forecaster that tunes itself <forecaster>

With $z$ the last $l$ rows of the outputs and of any known inputs, four families compete to give the next row:
a linear model $w^T [z, 1]$; analogues, which copy what followed the most alike past; a kernel model
$sum_i a_i \/ (1 + |P z - c_i|^2)$, where $P$ averages older rows in blocks; and a reservoir $w^T [x, z, 1]$.
Each is scored in closed loop, on forecasts that start and end within one of three contiguous folds. If $E_(j h)$ is the
mean square error of start $j$ up to the lead $h$, the score is
$ S = (product_(h=1)^H chevron.l E_(j h)^(1\/4) chevron.r_j^4)^(1\/H), $
over up to $H = 8$ leads. So neither one lead nor a few lost forecasts decide. A nonlinear family must beat the linear one
by a factor of 1.25. A nonlinear forecast that leaves the data's range by half its width has broken down. Its later rows are flagged,
and a model's score grows with the share of its long forecasts that end so.

For noisy series two more families compete. One averages sparse autoregressions of many orders. The other is a flow
$dot(s) = W phi(s)$, whose features are low monomials and radial functions, and whose first states are measured with white noise. We fit
$W$ to the innovations of an extended Kalman filter, and forecast from the filtered state. The band holds the middle 90% of an ensemble.
Its members differ by resampled residuals, or for a flow by draws of the state, the weights and the noises. These are scaled so that, on
held-out rows, a member lies as far from its forecast as the truth does.

With known inputs, the state-space families compete too. In transfer, the candidate of least risk (@risk) answers alone.

== Uncertainty and verdicts

Brackets hold 95% intervals. We resample the units that are independent, and widen the percentiles where they are
few: reservoirs and training windows for transfer, with the best $mu$ chosen anew each time; windows for the
comparisons; and systems for the benchmark. Each realization of a forecaster has both its own reservoir and its own series.
Intervals of mean horizons, and of a flow's means over blocks of time, are Student's. Windows share their test data, whose
own sampling error is therefore left out. So is the error of the Lyapunov exponent, which scales all of a system's horizons alike.

We restate each claim as a range. It is _reproduced_ if our whole interval lies in that range, _not reproduced_ if none
of it does, and otherwise _inconclusive_. A claim is tested only at the original's settings, with at least as much data.
