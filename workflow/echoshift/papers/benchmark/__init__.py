"""The benchmark: both estimators, with default settings, beside simple rivals.

It has four parts here, and a fifth in `chaos_benchmark`. Each part is a module whose function
`score` takes a set's name and the data folder, and returns a table with a row for each trial and
approach. `catalogue` lists the sets, and docs/benchmark.md gives their origins and protocols.

    from pathlib import Path
    from echoshift.papers.benchmark import catalogue, forecasting, identification, transfer

    data = Path("data")
    identification.score("tanks", data)
    forecasting.score("m4_hourly", data, batch=0, batches=10)  # Every tenth series.
    for name in catalogue.available("transfer", data, pairs="designed_on"):
        print(transfer.score(name, data, approaches=["ours", "reuse"]))
"""
