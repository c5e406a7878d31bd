# Datasets in, figures and tables out.


rule figure:
    input:
        unpack(lambda w: FIGURES[w.name].inputs),
    output:
        FILES.figure("{name}", "pdf"),
        report(
            FILES.figure("{name}", "png"),
            caption=CAPTION,
            category=category_of,
            labels={"figure": "{name}"},
        ),
    log:
        FILES.log("figure/{name}"),
    wildcard_constraints:
        name=any_of(FIGURES),
    conda:
        SCIENCE
    resources:
        **asking(),
    params:
        call=lambda w: call(f"figures.{FIGURES[w.name].function}", **FIGURES[w.name].settings),
        inputs=named_inputs,
        caption=lambda w: FIGURES[w.name].caption,
    shell:
        STEP


rule table:
    input:
        unpack(lambda w: TABLES[w.name].inputs),
    output:
        report(
            FILES.table("{name}"),
            caption=CAPTION,
            category=category_of,
            labels={"figure": "{name} (table)"},
        ),
    log:
        FILES.log("table/{name}"),
    wildcard_constraints:
        name=any_of(TABLES),
    conda:
        SCIENCE
    resources:
        **asking(),
    params:
        call=lambda w: call(f"figures.{TABLES[w.name].function}"),
        inputs=named_inputs,
        caption=lambda w: TABLES[w.name].caption,
    shell:
        STEP
