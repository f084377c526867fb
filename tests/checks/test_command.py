"""`readleft check`, as a reader runs it."""

import json
import re
import sys

import pytest

from readleft.cli import main

pytestmark = pytest.mark.frameworks
torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

CHECKS = ["causal", "padding", "packing", "cache", "batch", "prefix"]


@pytest.fixture
def check(capsys):
    """Run the command, and return its status, verdicts and all it printed."""

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main(["check", *map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        row = r"^(\w+) +(pass|FAIL|does not apply|NO VERDICT) "
        return status, dict(re.findall(row, out, re.MULTILINE)), out or err

    return run


def small_gpt2():
    torch.manual_seed(0)
    sizes = {"n_embd": 32, "n_layer": 2, "n_head": 2, "vocab_size": 100}
    return transformers.GPT2LMHeadModel(transformers.GPT2Config(**sizes))


def test_a_saved_model_passes_and_the_setting_is_named(check, tmp_path):
    small_gpt2().bfloat16().save_pretrained(tmp_path)
    status, verdicts, text = check(tmp_path)
    assert (status, verdicts) == (0, dict.fromkeys(CHECKS, "pass"))
    assert "GPT2LMHeadModel, bfloat16, sdpa attention" in text
    assert f"transformers {transformers.__version__}" in text


def test_tiny_needs_only_the_config(check, tmp_path):
    transformers.MixtralConfig(sliding_window=4096).save_pretrained(tmp_path)
    status, verdicts, text = check(tmp_path, "--tiny")
    assert (status, verdicts) == (0, dict.fromkeys(CHECKS, "pass"))
    assert "a tiny random MixtralForCausalLM" in text


def test_a_convolution_across_documents_fails_only_packing(check, tmp_path):
    transformers.Lfm2Config(full_attn_idxs=[1]).save_pretrained(tmp_path)
    status, verdicts, text = check(tmp_path, "--tiny")
    assert status == 1
    assert verdicts == dict.fromkeys(CHECKS, "pass") | {"packing": "FAIL"}
    assert (
        "\npacking: With documents of 9 + 7 tokens, they first differ" in text
    )
    assert "marked only by position_ids" in text


def test_a_masked_model_is_not_asked_to_be_causal(check):
    _, verdicts, _ = check("distilbert", "--tiny")
    skipped = [name for name in CHECKS if verdicts[name] == "does not apply"]
    assert skipped == ["causal", "cache", "prefix"]
    assert verdicts["padding"] == verdicts["batch"] == "pass"


def test_a_classifier_is_checked_without_its_head(check, tmp_path):
    config = small_gpt2().config
    transformers.GPT2ForSequenceClassification(config).save_pretrained(tmp_path)
    status, verdicts, text = check(tmp_path)
    assert (status, verdicts) == (0, dict.fromkeys(CHECKS, "pass"))
    assert "GPT2Model" in text


def test_checking_nothing_is_no_success(check):
    status, verdicts, text = check("t5", "--tiny")
    assert (status, verdicts) == (1, dict.fromkeys(CHECKS, "does not apply"))
    assert "nothing was checked" in text


def test_a_model_that_raises_gets_no_verdict(check, tmp_path):
    # Its table of positions is shorter than the text.
    transformers.GPT2Config(n_positions=4).save_pretrained(tmp_path)
    status, verdicts, text = check(tmp_path, "--tiny")
    assert (status, verdicts) == (1, dict.fromkeys(CHECKS, "NO VERDICT"))
    assert "IndexError" in text


@pytest.mark.parametrize("options", [[], ["--tiny"]])
def test_code_that_comes_with_a_model_is_never_run(check, tmp_path, options):
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    status, _, text = check(tmp_path, *options)
    assert (status, text.count("\n")) == (1, 1)
    assert "needs code from its repository" in text
    assert not (tmp_path / "ran").exists()


def test_what_cannot_be_loaded_gets_one_line(check, tmp_path):
    transformers.GPT2Config().save_pretrained(tmp_path / "no-weights")
    for name, problem in [
        (tmp_path, "has no config.json"),
        (tmp_path / "absent", "is not a folder"),
        (tmp_path / "no-weights", "cannot load the model"),
    ]:
        status, _, text = check(name)
        assert (status, text.count("\n")) == (1, 1)
        assert problem in text


def test_a_missing_library_is_named(check, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    status, _, text = check("llama", "--tiny")
    assert status == 1
    assert text.endswith("pip install transformers\n")
