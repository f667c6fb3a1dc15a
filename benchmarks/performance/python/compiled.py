"""Two torch.compile configurations, which gate_time.py gates."""

from swiglu import ROWS, compiled_swiglu, inputs, swiglu

import warpgauge as wg


@wg.benchmark(workload={"rows": ROWS})
def compiled(case: wg.Case) -> None:
    gate, up = inputs(case["rows"])
    case.expect(case.run(compiled_swiglu, gate, up), swiglu(gate, up))


wg.main()
