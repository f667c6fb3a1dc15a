"""Makes wisdom files for the key `scale`, and reads them back."""

import json
import subprocess
import tempfile

from programs import program

from synthetic import GPU, document
from warpgauge.cli import main


def write(directory, benchmarks, **context):
    """Runs the command, with DIR as --out, and returns its exit code."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as results:
        json.dump(document(benchmarks, **context), results)
        results.flush()
        return main(["wisdom", results.name, "--out", str(directory)])


def header(*names, **fields):
    required = {"version": "1.0", "objective": "time", "key": "scale"}
    return json.dumps(required | {"tunable_parameters": names} | fields)


def record(*config, size=1000, gpu=GPU, **fields):
    place = {"problem_size": [size], "environment": {"device_name": gpu}}
    return json.dumps({"config": config, "time": 1e-6} | place | fields)


def store(directory, *lines, newline="\n"):
    path = directory / "scale.wisdom"
    path.write_bytes(newline.join(lines).encode(errors="surrogateescape"))
    return path


def objects(path):
    """What Kernel Launcher sees: the header, then the records."""
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.startswith(b"{")]


def configs(directory):
    return [each["config"] for each in objects(directory / "scale.wisdom")[1:]]


def lookup(directory, workload, gpu=GPU):
    kinds = {int: "i", float: "r", str: "t"}
    axes = [word for axis, v in workload.items() for word in (kinds[type(v)], axis, str(v))]
    command = [program("tests/wisdom_lookup"), directory, gpu, "scale", *axes]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=True)
