"""The backward pass of a layer norm, without its forward pass.

python examples/python/torch_backward.py --out-dir results
"""

import torch
from torch.nn.functional import layer_norm

import warpgauge as wg


@wg.benchmark(workload={"rows": [4096], "width": [768, 4096]})
def layer_norm_backward(case: wg.Case) -> None:
    rows, width = case["rows"], case["width"]
    x = torch.randn(rows, width, device="cuda", requires_grad=True)
    weight = torch.rand(width, device="cuda", requires_grad=True)
    upstream = torch.randn(rows, width, device="cuda")
    y = layer_norm(x, [width], weight)
    # backward() would add to .grad, which is more work and gives another result each time.
    gradients = case.run(torch.autograd.grad, y, (x, weight), upstream, retain_graph=True)

    exact = layer_norm(x.double(), [width], weight.double())
    of_x, of_weight = torch.autograd.grad(exact, (x, weight), upstream.double())
    case.expect(gradients[0], of_x, relative_norm=1e-5)
    case.expect(gradients[1], of_weight, relative_norm=1e-5)


wg.main()
