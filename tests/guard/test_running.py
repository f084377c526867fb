"""Pages run apart from one another, and all that they print is seen."""

import os
import re

import pytest
from support.project import lesson

from readleft.guard.server import CORES

MEDDLE = """import os, random, tempfile
import matplotlib.pyplot as plt
import numpy as np
np.set_printoptions(precision=1); np.random.seed(0); plt.figure()
os.environ["MEDDLED"] = "1"
open("values.csv", "w").write("9"); open("left.txt", "w").close()
open(tempfile.gettempdir() + "/left.txt", "w").close()"""
NOTICE = """import os, tempfile
import matplotlib.pyplot as plt
import numpy as np
print(np.array([0.125]), plt.get_fignums(), os.listdir())
print("MEDDLED" in os.environ)
print(np.random.rand() == np.random.RandomState(0).rand())
print(open("values.csv").read().strip(), os.listdir(tempfile.gettempdir()))"""


@pytest.mark.main
def test_no_page_can_affect_another(sample):
    for name in "abc":
        sample.write(f"docs/{name}.md", lesson(MEDDLE))
    untouched = "[0.125] [] ['values.csv']\nFalse\nFalse\n1,2 []"
    sample.write("docs/z.md", lesson(NOTICE, untouched))
    sample.build()
    assert sample.read("data/values.csv") == "1,2\n"


@pytest.mark.main
def test_output_is_captured_in_order_whoever_writes_it(sample):
    code = """import atexit, ctypes, os, subprocess, sys, threading
print("print")
os.write(1, b"descriptor\\n")
c = ctypes.CDLL("ucrtbase" if os.name == "nt" else None)
c.puts(b"C"); c.fflush(None)
subprocess.run([sys.executable, "-c", "print('child')"])
sys.__stdout__.write("dunder é 猫\\n")
print("not compared", file=sys.stderr)
threading.Timer(0.2, print, ["late"]).start()"""
    printed = "print\ndescriptor\nC\nchild\ndunder é 猫\nlate"
    sample.write("docs/index.md", lesson(code, printed))
    sample.build()


@pytest.mark.posix
def test_a_forked_child_does_not_run_the_rest_of_the_page(sample):
    code = "import os, sys\nos.fork() or sys.exit(print('child'))\nos.wait()"
    sample.write("docs/a.md", lesson(code, "child") + lesson("print(1)", "1"))
    sample.build()


@pytest.mark.main
def test_output_stays_text(sample):
    printed = [
        "<script>alert(1)</script> & *a* 0.5<!--= x -->",
        '--8<-- "mkdocs.yml"',
        "```",
        "```python",
        "\ttabbed",
    ]
    sample.write("docs/index.md", lesson(f"print(*{printed}, sep='\\n')"))
    sample.accept()
    sample.build()
    assert (
        "<samp>&lt;script&gt;alert(1)&lt;/script&gt; &amp; *a* "
        "0.5&lt;!--= x --&gt;\n--8&lt;-- &quot;mkdocs.yml&quot;\n"
        "```\n```python\n\ttabbed</samp>"
    ) in sample.read("site/index.html")


@pytest.mark.skipif(CORES < 2, reason="needs two cores")
def test_pages_run_at_the_same_time(sample):
    meet = """import pathlib, time
here = pathlib.Path({root!r})
(here / "{0}").touch()
while not (here / "{1}").exists():
    time.sleep(0.01)"""
    for me, other in ("ab", "ba"):
        code = meet.format(me, other, root=str(sample.root))
        sample.write(f"docs/{me}.md", lesson(code))
    (sample.root / "docs/index.md").unlink()
    assert "Running 2 of 2" in sample.build()


def test_a_picture_is_in_view_when_its_code_is_collapsed(sample):
    sample.edit(
        "mkdocs.yml", "\n", "\nmarkdown_extensions: [pymdownx.details]\n"
    )
    code = "import matplotlib.pyplot as plt; plt.title('<b>'); plt.show()"
    page = f'??? note "Code"\n\n    ```python\n    {code}\n    ```\n\nAfter.\n'
    sample.write("docs/a/b.md", page.replace("After", "![<b>](#figure)\nAfter"))
    sample.accept()
    sample.build()
    html = sample.read("site/a/b/index.html")
    image = re.search(
        r'</details><div [^>]*><img src="(.*?)" alt="&lt;b&gt;"', html
    )
    assert "&lt;b&gt;</text>" in sample.read(f"site/a/b/{image[1]}")
    assert html.count('class="language-python') == 1


def test_the_guard_does_not_wait_for_numpy_and_the_package_not_for_mkdocs(
    sample,
):
    check = """import sys, {0}
assert not sys.modules.keys() & {1}, sys.modules.keys() & {1}"""
    sample.run("-c", check.format("readleft.plugin", {"numpy"}), ok=True)
    heavy = {"mkdocs", "matplotlib", "pandas", "torch", "readleft.guard"}
    everything = "readleft; from readleft import *"
    sample.run("-c", check.format(everything, heavy), ok=True)


def test_pages_also_run_where_there_is_no_fork(sample):
    spawn = """import multiprocessing as m
m.get_context = lambda name, get=m.get_context: get("spawn")"""
    sample.write("../shim/sitecustomize.py", spawn)
    paths = [str(sample.root.parent / "shim"), os.environ.get("PYTHONPATH")]
    sample.env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    code = """import multiprocessing, matplotlib.pyplot as plt
print(type(multiprocessing.current_process()).__name__)
plt.plot([1]); plt.show()"""
    sample.write("docs/b.md", lesson(code, "SpawnProcess", "![A](#figure)"))
    sample.accept()
    sample.build()
    sample.edit("snippets/helper.py", "+ 0", "+ 1")
    assert "+total 4" in sample.build(ok=False)


@pytest.mark.parametrize(
    "start",
    [
        "t = threading.Thread(target=fail); t.start(); t.join()",
        "threading.Timer(0.2, fail).start()",
        "atexit.register(fail)",
        "type('A', (), {'__del__': fail})()",
    ],
)
def test_an_exception_that_nothing_can_catch_fails_the_build(start, check):
    code = f"import atexit, threading\ndef fail(*_): 1 / 0\n{start}"
    said = check(lesson(code, prose="1<!--= 1 -->"))
    assert "docs/index.md:3: ZeroDivisionError" in said
    assert "docs/index.md:5: def fail" in said


def test_threads_may_end_in_the_ways_that_a_script_allows(sample):
    code = """import concurrent.futures, sys, threading
threading.Thread(target=sys.exit).start()
threading.Thread(target=threading.Event().wait, daemon=True).start()
pool = concurrent.futures.ThreadPoolExecutor()
print(pool.submit(abs, -1).result())"""
    sample.write("docs/index.md", lesson(code, "1"))
    sample.build()


@pytest.mark.main
def test_a_page_can_read_its_own_source(check):
    page = lesson("import inspect") + lesson("class A:\n    x = 1")
    shown = "print(inspect.getsource(A), inspect.getsource(f), sep='')"
    page += lesson(
        f"def f(): ...\n{shown}", "class A:\n    x = 1\ndef f(): ..."
    )
    assert check(page) == ""


def test_a_future_import_holds_in_later_blocks(check):
    page = lesson("from __future__ import annotations")
    assert check(page + lesson("def f(x: NotYetDefined): ...")) == ""


def test_a_spawned_pool_does_not_run_the_page_again(check):
    code = """import multiprocessing
with multiprocessing.get_context("spawn").Pool(1) as pool:
    print(pool.apply(abs, [-1]))"""
    assert check(f"---\ntimeout: 20\n---\n{lesson(code, '1')}") == ""
