# Lesjak & Doan's figures, and ours on the same results.


rule hybrid_fig1:
    """Horizon against reservoir size, on Charney-DeVore. An added experiment gets hybrid_NAME."""
    input:
        horizons=fig1_horizons,
    output:
        figure_files("<results>/figures/hybrid_{name}", "forecast", caption="hybrid"),
    log:
        "<logs>/hybrid_{name}.log",
    wildcard_constraints:
        name=any_of(["fig1", *FORECAST["experiments"]]),
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.lesjak_doan.figures"),
    script:
        "../scripts/hybrid_fig1.py"


rule hybrid_fig2_and_3:
    """Horizon against size on Kuramoto-Sivashinsky: the plain ESN, and the hybrids."""
    input:
        experiments=[
            f"<results>/forecast/{name}/horizons.nc"
            for name in ("ks19", "ks29")
            if name in FORECAST["experiments"]
        ],
    output:
        plain=figure_files("<results>/figures/hybrid_fig2", "forecast"),
        hybrid=figure_files("<results>/figures/hybrid_fig3", "forecast"),
    log:
        "<logs>/hybrid_fig2_and_3.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.lesjak_doan.figures"),
    script:
        "../scripts/hybrid_fig2_and_3.py"


rule hybrid_example:
    """One forecast by each model."""
    input:
        example="<results>/forecast/{name}/example.nc",
    output:
        figure_files(
            "<results>/figures/hybrid_example_{name}", "forecast", caption="hybrid_example"
        ),
    log:
        "<logs>/hybrid_example/{name}.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.lesjak_doan.figures"),
    script:
        "../scripts/hybrid_example.py"


rule horizons_table:
    """Every mean horizon."""
    input:
        **named("{name}", "<results>/forecast/{name}/horizons.nc", name=FORECAST["experiments"]),
    output:
        report("<results>/tables/horizons.md", "../report/horizons.rst", "forecast"),
    log:
        "<logs>/horizons_table.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.lesjak_doan.tables"),
    script:
        "../scripts/horizons_table.py"


rule hybrid_transfer:
    """Horizon on a neighbouring system against the length of its data."""
    input:
        results=expand(
            "<results>/forecast/{name}/adaptation/{model}.nc",
            name=FORECAST["adaptation"]["targets"],
            model=FORECAST["adaptation"]["models"],
        ),
    output:
        figure_files("<results>/figures/hybrid_transfer", "forecast"),
    log:
        "<logs>/hybrid_transfer.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.extensions.figures"),
    script:
        "../scripts/hybrid_transfer.py"


rule hybrid_search:
    """The course of each search, and what it found."""
    input:
        searches=list(searches()),
    output:
        figure=figure_files("<results>/figures/hybrid_search", "search"),
        table=report("<results>/tables/search.md", "../report/search.rst", "search"),
    log:
        "<logs>/hybrid_search.log",
    conda:
        "../../envs/science.yaml"
    resources:
        **memory_and_time(),
    params:
        code=digest("papers.lesjak_doan.figures", "papers.lesjak_doan.tables"),
    script:
        "../scripts/hybrid_search.py"
