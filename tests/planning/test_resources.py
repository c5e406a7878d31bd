from echoshift.planning.flows import Flow
from echoshift.planning.resources import dns_member


def test_a_gpu_member_asks_for_memory_beyond_its_process_for_the_cuda_context():
    entry = {"grid": 128, "viscosity": 0.008, "duration": 10}
    cpu, gpu = (dns_member(Flow.from_config(entry | {"device": d}, None)) for d in ("cpu", "gpu"))
    assert gpu["mem_mb"] > cpu["mem_mb"] + 2000
