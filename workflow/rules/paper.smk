# The verdicts on both papers' claims, and the article.


rule claims:
    input:
        **article.judged_results(CONFIG, FILES),
    output:
        report(f"{FILES.root}/claims.json", caption=CAPTION, category="paper"),
    log:
        FILES.log("claims"),
    conda:
        SCIENCE
    resources:
        **asking(),
    params:
        call=call("experiments.claims:judge"),
        inputs=named_inputs,
        caption="Each claim of the two papers, with our value and the verdict.",
    shell:
        STEP


rule quoted_numbers:
    input:
        **article.quoted_results(CONFIG, FILES),
    output:
        f"{FILES.root}/numbers.json",
    log:
        FILES.log("quoted_numbers"),
    conda:
        SCIENCE
    resources:
        **asking(),
    params:
        call=call("experiments.quoted:numbers"),
        inputs=named_inputs,
    shell:
        STEP


rule typeset:
    input:
        manuscript=[
            ROOT / "paper" / name for name in ("paper.typ", "results.typ", "references.bib")
        ],
        results=[*rules.claims.output, *rules.quoted_numbers.output, *PRINTED],
    output:
        report(f"{FILES.root}/paper.pdf", caption=CAPTION, category="paper"),
    log:
        FILES.log("typeset"),
    conda:
        PAPER
    resources:
        **asking(),
    params:
        call=call("figures.article:typeset", captions=article.by_file_name(PRINTED)),
        inputs=named_inputs,
        caption="The replication article.",
    shell:
        STEP
