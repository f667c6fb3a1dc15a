"""No value of a NAME=value setting reaches an output."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fake_binary
from warpgauge.cli import main
from warpgauge.drivers.choosing import Driving
from warpgauge.drivers.command import Command
from warpgauge.drivers.kind import Kind
from warpgauge.errors import WarpgaugeError
from warpgauge.gate.alone import record
from warpgauge.settings import Settings, without_credentials, without_values


@settings(derandomize=True, deadline=None)
@given(
    st.text(" '\"\\$;,=&\né.", max_size=4).map(lambda odd: f"Q1Z2{odd}Q3Z4"),
    st.sampled_from(["{} prog", "env -i {} prog", "docker run -e {} image", "srun --env={} prog"]),
)
def test_a_value_is_hidden_in_the_command_and_in_what_the_program_says(value, form):
    command = form.format(shlex.quote(f"KEY={value}"))
    assert without_values(command) == form.format("KEY=...")
    assert Settings.of(command).hidden_in(f"bad <{value}>") == "bad <...>"


@pytest.mark.parametrize(
    "script",
    [
        "cd x&&KEY=s3cret make",
        "bash -c 'KEY=\"s3cret\" make'",
        "KEY=s3cret 'open",
        "KEY=$FROM make",
    ],
)
def test_the_settings_of_a_script_are_found(script, monkeypatch):
    monkeypatch.setenv("FROM", "s3cret")
    assert Settings.of(script).hidden_in("bad s3cret") == "bad ..."


@pytest.mark.parametrize(
    "form",
    [
        "train --token {} --max-tokens 512 --tokenizer gpt2",
        "train --hf_token={} --no-token --steps 2",
        "train --API-KEY {}",
        "train --data https://{}@example.org/a@b",
        "bash -c 'train --password {} --steps 2'",
    ],
)
def test_a_credential_among_the_arguments_is_hidden(form):
    command = form.format("me:s3cret")
    assert without_values(command) == form.format("...")
    assert Settings.of(command).hidden_in("bad me:s3cret") == "bad ..."


def test_flags_lose_their_credentials_and_keep_their_axes():
    flags = ["-a", "Block=256", "--token", "two words"]
    assert without_credentials(flags) == [*flags[:3], "..."]
    assert Settings.of_credentials(flags).hidden_in("Block=256 two words") == "Block=256 ..."


def test_a_program_that_is_measured_alone_repeats_no_credential(tmp_path, capfd):
    script = tmp_path / "bench.py"
    script.write_text("import sys; sys.exit(f'bad flags: {sys.argv[1:3]}')")
    driving = Driving(["--token", "s3cret"], Kind.WARPGAUGE)
    with pytest.raises(WarpgaugeError):
        record(Command.of_file(script), driving, tmp_path / "out")
    assert "bad flags: ['--token', '...']" in "".join(capfd.readouterr())


def test_short_values_and_axes_are_not_mistaken_for_secrets():
    found = Settings.of("DEVICE=1 TYPE=half prog")
    row = {"name": "k/type:half", "workload": {"label": "half"}}
    said = row | {"error_message": "y[1] of half, DEVICE=1"}
    assert found.hidden_in_results(said) == row | {"error_message": "y[1] of ..., DEVICE=..."}


@pytest.mark.parametrize(
    ("candidate", "behaviour", "code"),
    [
        ("KEY=s3cret {}", {}, 3),
        ("env KEY=s3cret {}", {}, 3),
        ("KEY='the cause' {}", {"stop": (2, 1)}, 3),
        ("KEY=s3cret; {}", {}, 2),
        ("KEY=s3cret absent.py", {}, 2),
        ("KEY=s3cret '{}", {}, 2),
        ("KEY=s3cret", {}, 2),
        ("KEY=... {}", {}, 2),
    ],
)
def test_a_gate_shows_and_keeps_no_value(tmp_path, capfd, candidate, behaviour, code):
    old = fake_binary.install(tmp_path / "old", {"scale/256": 100.0})
    new = fake_binary.install(tmp_path / "new", {"scale/256": "bad key s3cret"}, **behaviour)
    if behaviour:
        fake_binary.install(tmp_path / "new", {"scale/256": 100.0}, **behaviour)
    out = tmp_path / "out"
    flags = [f"--out-dir={out}", f"--json={out}/v.json", f"--markdown={out}/c.md"]
    assert main(["gate", old, candidate.format(new), *flags]) == code
    everything = "".join([*(path.read_text() for path in out.rglob("*.*")), *capfd.readouterr()])
    assert "KEY=..." in everything
    assert "s3cret" not in everything and "the cause" not in everything
