"""Exports, imports and the other commands."""

import csv
import io
import subprocess
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate

from benchmarks.features.visit import API, PAGE, Kind, Visit
from benchmarks.measuring import peak_memory
from benchmarks.populate import SLUG

EXPORTS = ("labels", "votes", "predictions", "accident", "fnol", "coco")
# Every picture costs a decode, so this archive is read only until its memory has stopped rising.
PICTURE, PICTURES = b"images/", 5


def measure_exports(visit: Visit) -> None:
    for kind in EXPORTS:
        name = f"coco, to picture {PICTURES}" if kind == "coco" else kind
        for way, url in (("Page", f"{PAGE}/exchange/{kind}"), ("API", f"{API}/exports/{kind}")):
            visit.time(Kind.BULK, f"{way}: export {name}", partial(_download, visit, url))
        megabytes = visit.time(Kind.BULK, f"Command: export {name}", partial(_export, visit, kind))
        visit.figures[Kind.MEMORY, f"Command: export {name}"] = megabytes
    visit.time(Kind.BULK, "API: export the audit log", partial(_download, visit, f"{API}/audit-log.csv"))
    picture = ("frame", "original.mp4", 200, "-o", visit.site.folder / "frame.png")
    visit.time(Kind.BULK, "Command: frame", lambda: visit.command(*picture))
    files = [visit.site.folder / f"{kind}.csv" for kind in ("predictions", "labels")]
    for file in files:
        file.write_text(_exported(visit, file.stem))
    visit.time(Kind.BULK, "Command: evaluate", lambda: visit.site.run("evaluate", *files))


def measure_imports(visit: Visit) -> None:
    """Every row says something new. Only the command takes all the votes, and the others one for each video."""
    votes, predictions = (list(csv.DictReader(io.StringIO(_exported(visit, kind)))) for kind in EXPORTS[1:3])
    one_each = list({vote["path"]: vote for vote in votes}.values())
    paths = [{"path": vote["path"]} for vote in one_each]
    for number, (way, send) in enumerate((("Command", _by_command), ("API", _by_api), ("Page", _by_page))):
        given = votes if way == "Command" else one_each
        tables = {
            "votes": (vote | {"annotator": f"{way}-{vote['annotator']}"} for vote in given),
            "videos": (path | {"weather": way, "started_at": f"2025-03-0{number + 1} 11:08-06:00"} for path in paths),
            "predictions": (prediction | {"model": way} for prediction in predictions),
            "records": (path | {"accident_time": f"{number + 10}"} for path in paths),
        }
        for kind, rows in tables.items():
            amount = "all votes" if given is votes and kind == "votes" else f"{kind}, a row a video"
            visit.time(Kind.BULK, f"{way}: import {amount}", partial(send, visit, kind, _csv(rows)))


def _download(visit: Visit, url: str) -> None:
    with visit.owner.stream("GET", url) as reply:
        _read(reply.raise_for_status().iter_bytes())


def _export(visit: Visit, kind: str) -> float:
    """Returns the command's peak memory."""
    command = [*visit.site.program, "export", kind, "--project", SLUG, "-o", "-"]
    with (
        subprocess.Popen(command, env=visit.site.environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run,
        peak_memory(run.pid) as peak,
    ):
        assert isinstance(run.stdout, io.BufferedReader)
        if _read(iter(run.stdout.read1, b"")):
            assert run.wait() == 0
        run.terminate()
    return peak.megabytes


def _read(chunks: Iterator[bytes]) -> bool:
    """Whether it was read to its end."""
    return all(begun < PICTURES for begun in accumulate(chunk.count(PICTURE) for chunk in chunks))


def _exported(visit: Visit, kind: str) -> str:
    return visit.owner.get(f"{API}/exports/{kind}").raise_for_status().text


def _csv(rows: Iterable[dict[str, str]]) -> bytes:
    first, *rest = rows
    writer = csv.DictWriter(text := io.StringIO(), list(first))
    writer.writeheader()
    writer.writerows([first, *rest])
    return text.getvalue().encode()


def _by_command(visit: Visit, kind: str, content: bytes) -> None:
    file = visit.site.folder / "import.csv"
    file.write_bytes(content)
    said = visit.command("import", kind, file)
    assert not said.startswith("0 "), said


def _by_api(visit: Visit, kind: str, content: bytes) -> None:
    reply = visit.owner.post(f"{API}/imports/{kind}", content=content, timeout=600)
    assert reply.json().get("changed"), reply.text


def _by_page(visit: Visit, kind: str, content: bytes) -> None:
    visit.submit(f"{PAGE}/exchange", {"kind": kind}, files={"file": ("import.csv", content)})
