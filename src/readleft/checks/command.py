"""`readleft check MODEL`: every check on a transformers model, in one table."""

import sys
import textwrap
import warnings
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import readleft
from readleft.checks import tiny
from readleft.checks.errors import CannotJudge, NotApplicable

CHECKS = ("causal", "padding", "packing", "cache", "batch", "prefix")
ONLY_IF_CAUSAL = ("causal", "cache", "prefix")
PASS, FAIL = "pass", "FAIL"
NOT_APPLICABLE, NO_VERDICT = "does not apply", "NO VERDICT"
# More than twice a tiny model's window, and quick on a real model.
TOKENS = 16
# These can generate, yet by design a plain call reads both ways.
TWO_WAY = ("cpmant", "xlnet")
HOW_PACKED = (
    "Documents were marked only by position_ids that restart, as "
    "DataCollatorWithFlattening marks them by default. Some models keep them "
    "apart only with FlashAttention, or when given cu_seq_lens_q or seq_idx."
)

DEFAULT_CONFIG = (
    "This is the type's default config. A released model may have other kinds "
    "of layer; name it to check those."
)


class Row(NamedTuple):
    check: str
    verdict: str
    finding: str
    detail: str = ""  # of a failure: where, by how much and why


def check(name: str, *, small: bool = False) -> bool:
    """Print the table; say whether some check applies, and all such pass."""
    if missing := [x for x in ("torch", "transformers") if not find_spec(x)]:
        raise ValueError(f"check needs more: pip install {' '.join(missing)}")
    import transformers

    transformers.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = load(name, small=small)
        ids, causal = example(model), is_causal(model)
        two_way = "the model is meant to read both ways"
        rows = [
            run_check(each, model, ids)
            if causal or each not in ONLY_IF_CAUSAL
            else Row(each, NOT_APPLICABLE, two_way)
            for each in CHECKS
        ]
    print(heading(name, model, small), table(rows), sep="\n\n")
    if name == model.config.model_type and small:
        print("", _hang("", DEFAULT_CONFIG), sep="\n")
    return {row.verdict for row in rows} - {NOT_APPLICABLE} == {PASS}


def load(name: str, *, small: bool) -> Any:
    """Return the model in eval mode, with no code from its repository."""
    import transformers

    config = read_config(name, small=small)
    auto_class = getattr(transformers, _auto_class(config))
    try:
        if small:
            return tiny.build(config, auto_class)
        return auto_class.from_pretrained(name, trust_remote_code=False).eval()
    except Exception as error:
        verb = "build a tiny model" if small else "load the model"
        problem = f"{name}: cannot {verb}: {one_line(error)}"
        if name == config.model_type:
            problem += ". Its default config may lack a value; name a model"
        raise ValueError(problem) from error


def read_config(name: str, *, small: bool) -> Any:
    """Read config.json; for a tiny model, a type gives its default config."""
    import transformers

    is_type = name in transformers.CONFIG_MAPPING and not Path(name).is_dir()
    try:
        if small and is_type:
            return transformers.AutoConfig.for_model(name)
        return transformers.AutoConfig.from_pretrained(
            name, trust_remote_code=False
        )
    except Exception as error:
        if "trust_remote_code" in str(error):
            problem = "needs code from its repository, which is never run here"
        elif is_type and not small:
            problem = "is a model type, with no weights; add --tiny"
        elif Path(name).is_dir():
            problem = f"has no config.json that loads ({one_line(error)})"
        else:
            problem = (
                "is not a folder, and no config.json came from the Hub "
                f"({one_line(error)})"
            )
        raise ValueError(f"{name} {problem}") from error


def _auto_class(config: Any) -> str:
    """Choose a head with an output at each position, or else no head."""
    from transformers.models.auto import modeling_auto

    heads = {
        "AutoModelForCausalLM": modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
        "AutoModelForMaskedLM": modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES,
    }
    offered = [head for head in heads if config.model_type in heads[head]]
    if config.is_encoder_decoder or not offered:
        return "AutoModel"
    head = offered[0 if _is_decoder(config) else -1]
    saved = config.architectures
    # Under another head, such as a classifier's, this one has no weights.
    if saved and heads[head][config.model_type] not in saved:
        return "AutoModel"
    return head


def _is_decoder(config: Any) -> bool:
    return any(
        getattr(config, flag, False) for flag in ("is_decoder", "causal")
    )


def is_causal(model: Any) -> bool:
    """Say what the config promises, whatever the model's layers then do."""
    from transformers.models.auto import modeling_auto

    config = model.config.get_text_config()
    kinds = {model.config.model_type, config.model_type}
    if model.config.is_encoder_decoder:
        return True  # its decoder is, and each check says why it cannot run
    if kinds & {*TWO_WAY} or getattr(config, "is_causal", None) is False:
        return False
    either = {
        *modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES,
        "bert-generation",
    }
    if kinds & either:
        return _is_decoder(config)
    generators = {
        *modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
        *modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
    }
    return bool(kinds & generators) or model.can_generate()


def example(model: Any) -> Any:
    """Return two seeded texts of different ids, with no special token."""
    import torch

    config = model.config.get_text_config()
    special = set()
    for name, value in (config.to_dict() | model.config.to_dict()).items():
        if name.endswith(("token_id", "token_index", "pad_index")):
            special |= set(value) if isinstance(value, list) else {value}
    size = getattr(config, "vocab_size", tiny.VOCABULARY)
    order = torch.randperm(size, generator=torch.Generator().manual_seed(0))
    ids = [each for each in order.tolist() if each not in special]
    # A vocabulary as small as DNA's has to repeat.
    return torch.tensor((ids * 2 * TOKENS)[: 2 * TOKENS]).view(2, TOKENS)


def run_check(name: str, model: Any, ids: Any) -> Row:
    """Run one check, and turn whatever happens into a row."""
    try:
        report = getattr(readleft, f"check_{name}")(model, ids)
    except NotApplicable as error:
        return Row(name, NOT_APPLICABLE, one_line(error))
    except CannotJudge as error:
        return Row(name, NO_VERDICT, one_line(error))
    except Exception as error:
        raised = f"raised {type(error).__name__}: {one_line(error)}"
        return Row(name, NO_VERDICT, raised)
    finding, *detail = str(report).partition("\n\n")[0].splitlines()  # no grid
    if report:
        return Row(name, PASS, finding)
    return Row(name, FAIL, finding, " ".join(detail))


def one_line(error: Exception) -> str:
    """Return the start of an error's message."""
    words = " ".join(str(error).split()) or type(error).__name__
    return textwrap.shorten(words, 200, placeholder=" ...")


def heading(name: str, model: Any, small: bool) -> str:
    kind = f"{'a tiny random ' if small else ''}{type(model).__name__}"
    dtype = str(model.dtype).removeprefix("torch.")
    libraries = (
        f"{each} {version(each)}" for each in ("transformers", "torch")
    )
    return (
        f"{name}: {kind}, {dtype}, "
        f"{model.config._attn_implementation} attention\n"
        f"2 texts of {TOKENS} tokens; {', '.join(libraries)}"
    )


def table(rows: list[Row]) -> str:
    """Return the table within 80 columns, with each failure under it."""
    width = max(len("verdict"), *(len(row.verdict) for row in rows))
    lines = [
        _hang(f"{row.check:<7}  {row.verdict:<{width}}  ", row.finding)
        for row in [Row("check", "verdict", "finding"), *rows]
    ]
    notes = [_hang(f"{row.check}: ", row.detail) for row in rows if row.detail]
    if ("packing", FAIL) in [row[:2] for row in rows]:
        notes.append(_hang("", HOW_PACKED))
    if all(row.verdict == NOT_APPLICABLE for row in rows):
        notes.append("No check applies, so nothing was checked.")
    return "\n\n".join(["\n".join(lines), *notes])


def _hang(start: str, text: str) -> str:
    return textwrap.fill(
        text,
        80,
        initial_indent=start,
        subsequent_indent=" " * len(start),
        break_long_words=False,
        break_on_hyphens=False,
    )
