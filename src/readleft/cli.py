"""The `readleft` command.

Each handler imports what it needs, so that the others start quickly.
"""

import argparse
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from readleft import _HAS_COURSE, _needs_course


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    args = _parser().parse_args(argv)
    if not _HAS_COURSE and args.run in (_serve, _build, _accept, _explain):
        _say(_needs_course("this command"))
        return 1
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more on exit, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        _say(f"{error.filename}: {error.strerror}" if error.filename else error)
        return 1
    except ValueError as error:
        _say(error)
        return 1
    return 0


def _say(message: object) -> None:
    """Print one line on stderr, with control characters spelled out."""
    text = (c if c.isprintable() else repr(c)[1:-1] for c in str(message))
    print("readleft:", "".join(text), file=sys.stderr)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        _say(f"{message} (see {self.prog} --help)")
        sys.exit(2)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="readleft", description="A course on causal attention masks."
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    serve = commands.add_parser("serve", help="read the course in a browser")
    serve.set_defaults(run=_serve)
    serve.add_argument("--port", type=int, default=8000)

    build = commands.add_parser("build", help="write the course as HTML")
    build.set_defaults(run=_build)
    build.add_argument("--site-dir", metavar="DIR", type=Path, default="site")

    accept = commands.add_parser(
        "accept",
        help="rewrite outputs, numbers and digests to what the code gives",
        description="Works on the mkdocs.yml in the current folder.",
    )
    accept.set_defaults(run=_accept)
    accept.add_argument(
        "--fresh",
        action="store_true",
        help="run every framework page, and store its result again",
    )

    explain = commands.add_parser(
        "explain",
        help="print the core lessons' numbers for your own CSV",
        description="Print each token's weights without and with the causal "
        "mask, its future share, the row sums and the edit-the-future test. "
        "More than 12 tokens get a summary.",
    )
    explain.set_defaults(run=_explain)
    explain.add_argument(
        "file",
        metavar="FILE",
        help="a CSV with a column named token and a column for each feature; "
        "at most 10,000 tokens and 50 MB",
    )
    explain.add_argument("--token", metavar="T", help="show only this token")
    explain.add_argument(
        "--position",
        metavar="N",
        type=int,
        help="show only the token at this position, counted from 0",
    )
    explain.add_argument(
        "--heatmaps",
        metavar="PATH",
        help="also write the heatmaps (.png, .svg or .pdf) of up to the first "
        "256 tokens",
    )
    explain.add_argument(
        "--encoding",
        metavar="NAME",
        help="for a file that is neither Unicode nor Western Windows text, "
        "such as cp1251 or shift_jis; it is obeyed strictly",
    )

    check = commands.add_parser(
        "check",
        help="run every mask check on a transformers model",
        description="Check causality, padding, packing, the cache, batches "
        "and prefixes. The status is 1 if a check fails or has no verdict, or "
        "if none applies. No code from the model's repository is run.",
    )
    check.set_defaults(run=_check)
    check.add_argument(
        "model",
        metavar="MODEL",
        help="a name on the Hugging Face Hub, or a folder; with --tiny, also "
        "a model type such as llama",
    )
    check.add_argument(
        "--tiny",
        action="store_true",
        help="check a small random model of the same architecture, with "
        "windows shorter than the text, and download no weights",
    )
    return parser


def _serve(args: argparse.Namespace) -> None:
    _mkdocs("serve", "--livereload", "--dev-addr", f"127.0.0.1:{args.port}")


def _build(args: argparse.Namespace) -> None:
    site = args.site_dir.resolve()
    built = (site / "assets" / "course.css").exists() and (
        site / "404.html"
    ).exists()
    if site.exists() and any(site.iterdir()) and not built:
        raise ValueError(
            f"{site} holds other files, and a build would delete them; "
            "name a new or empty folder with --site-dir"
        )
    _mkdocs("build", "--site-dir", str(site))


def _mkdocs(*arguments: str) -> None:
    from readleft.course.source import config_file
    from readleft.plugin import run_mkdocs

    # A reader's build takes the frameworks' pages from results/.
    os.environ["READLEFT_RUN_FRAMEWORKS"] = "false"
    # Unwind as for Ctrl-C, so that the temporary folders are removed.
    for ending in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(ending) == signal.SIG_DFL:  # not so under nohup
            signal.signal(ending, signal.default_int_handler)
    with config_file() as path:
        run_mkdocs([*arguments, "--config-file", str(path)])


def _accept(args: argparse.Namespace) -> None:
    from readleft.guard.accept import accept
    from readleft.plugin import open_project

    if not accept(*open_project(Path("mkdocs.yml")), fresh=args.fresh):
        sys.exit(1)


def _check(args: argparse.Namespace) -> None:
    from readleft.checks.command import check

    if not check(args.model, small=args.tiny):
        sys.exit(1)


def _explain(args: argparse.Namespace) -> None:
    # The products are small, and on a busy machine BLAS threads spend longer
    # waiting for one another than working.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from readleft.sentence import explain
    from readleft.sentence.tokens import read_sentence

    sentence = read_sentence(args.file, encoding=args.encoding)
    tokens, vectors = sentence.tokens, sentence.vectors
    position = explain.find_token(tokens, args.token, args.position)
    with warnings.catch_warnings(record=True) as caught:
        if args.heatmaps is not None:
            _check_picture_path(Path(args.heatmaps), Path(args.file))
            explain.draw(tokens, vectors, args.heatmaps)
    print(sentence.used)
    print(explain.describe(tokens, vectors, position))
    # Matplotlib warns once for each missing glyph; one of a kind is enough.
    drawing = {w.category: w.message for w in caught}.values()
    for note in (*sentence.notes, *drawing):
        _say(f"note: {note}")


def _check_picture_path(picture: Path, source: Path) -> None:
    if picture.exists() and picture.samefile(source):
        raise ValueError(f"{picture}: the heatmaps would overwrite the input")
    if picture.suffix.lower() not in (".png", ".svg", ".pdf", ".jpg", ".jpeg"):
        raise ValueError(f"{picture}: end the name in .png, .svg, .pdf or .jpg")
