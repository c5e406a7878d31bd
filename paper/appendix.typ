#import "results.typ": beside, captions, displays, see

#counter(heading).update(0)
#set heading(numbering: "A", supplement: "Appendix")
#let shown = displays.with(placement: none)
#show figure: set block(below: 1.3em)

= Checks of the flows <checks>

#see("members.md") checks each member of the simulations. A member is resolved where $k_max eta$ exceeds 1, and the energy budget shows the error of
the time steps. A start that lay far from the rest would betray too short a spin-up.

#{
  show figure: set block(breakable: true)
  shown("members.md")
}
#beside("transfer_fig3.pdf", "turbulence_spectra.pdf", float: false)
#shown("turbulence_vorticity.pdf", "dns_validation.pdf", "dns_validation.md")

= More on transfer

The original's recipe does not rescale $W$, so a reservoir may never forget its initial state. We keep such a reservoir, and
#see("transfer_seeds.pdf") marks it.

#shown("transfer_fig1.pdf", "transfer_fig5.pdf", "transfer_convergence.pdf")
#beside("transfer_fig6.pdf", "transfer_fig7.pdf", float: false)
#shown("transfer_seeds.pdf", "windows.md", "own_comparison.pdf", "own_similarity.pdf")
#{
  show figure: set block(breakable: true)
  shown("recorded_transfer.md")
}

= More on forecasts

The workflow can repeat the supplement's search for hyperparameters, and a wider one that adds a node bias, denser input weights, a direct path from
input to readout, and smaller ridges. #if "search.md" in captions [#see("search.md") has the results.] else [Neither was run for this copy; the workflow's manual tabulates both.]

#shown("horizons.md", "hybrid_fig2.pdf", "hybrid_example_cdv.pdf", "hybrid_example_ks19.pdf")
#shown("recorded_valid_times.pdf", "search.md", "hybrid_search.pdf")
