"""A stand-in for an NVBench program, which cannot run without a GPU. Its times are made up.

Its first argument is a file of JSON that describes it. It logs its calls beside that.
"""

import itertools
import json
import os
import random
import sys
from pathlib import Path

OLD = ["--devices", "--json", "--min-time", "--max-noise", "--timeout", "--min-samples"]
NEW = [*OLD, "--stopping-criterion", "--batch-target-time", "--max-angle", "--profile"]
BENCHMARKS = {
    "add": {"T{ct}": ["I32", "F32"], "BlockSize": [64, 256]},
    "sum": {"Shape": ["1,2", "flat"]},
}


def main(description, flags):
    spec = json.loads(description.read_text())
    benchmarks = {name: BENCHMARKS[name] for name in spec.get("has", BENCHMARKS)}
    offered = OLD if spec.get("old") else NEW
    if flags in (["--help"], ["--list"]):
        print(*offered, sep="\n")
        for index, name in enumerate(benchmarks):
            print(f"## [{index}] `{name}` (4 configurations)")
        return 0
    chosen, own = [], {}
    words = iter(word for word in flags if word != "--quiet")
    for flag, value in zip(words, words, strict=True):
        if flag == "-b":
            chosen.append((value, dict(benchmarks[value])))
        elif flag == "-a":
            axis, value = value.split("=")
            assert "," not in value and ("[pow2]" in axis) == ("Block" in axis)
            chosen[-1][1][axis.removesuffix("[pow2]")] = [2 ** int(value) if "[" in axis else value]
        else:
            assert flag in offered and not (chosen and flag == "--json"), flag
            own[flag] = value
    log = description.with_name("calls.log")
    earlier = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    number = 1 + sum(each["name"] == description.name for each in earlier)
    held = int(Path(os.environ["FAKE_CARD_USED"]).read_text() or 0)
    written = [benchmark(*each, spec, number) for each in chosen or benchmarks.items()]
    states = sum(len(each["states"]) for each in written)
    with log.open("a") as stream:
        call = {"name": description.name, "flags": own, "states": states, "held": held}
        call["visible"] = os.environ.get("CUDA_VISIBLE_DEVICES")
        print(json.dumps(call), file=stream)
    if (held and spec.get("fills_card")) or number == spec.get("dies_in"):
        sys.exit("out of memory")
    devices = [{"id": int(own["--devices"]), "name": "Mock GPU"}]
    for state in (state for each in written for state in each["states"]):
        state["device"] = devices[0]["id"]
    Path(own["--json"]).write_text(json.dumps({"devices": devices, "benchmarks": written}))
    return 0


def benchmark(name, axes, spec, number):
    states = []
    for values in itertools.product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        shown = {k: f"2^{v.bit_length() - 1}" if "Block" in k else v for k, v in point.items()}
        label = " ".join(f"{axis}={value}" for axis, value in shown.items())
        noise = spec.get("noise", {}).get(label, 1e-4)
        seconds = 1e-5 * (1 + random.Random(f"{spec}{number}{label}").gauss(0, noise))
        times = {kind: seconds * spec.get(kind, {}).get(label, 1) for kind in ("cold", "batch")}
        states.append(
            {
                "name": f"Device=0 {label}",
                "axis_values": [{"name": k, "value": str(v)} for k, v in point.items()],
                "summaries": [
                    {"tag": f"nv/{kind}/time/gpu/mean", "data": [{"name": "value", "value": time}]}
                    for kind, time in times.items()
                ],
            }
        )
    described = [{"name": axis, "flags": "pow2" * ("Block" in axis)} for axis in axes]
    return {"name": name, "axes": described, "states": states}


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
