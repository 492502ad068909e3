import hashlib
import lzma
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

pytest.importorskip("pooch")

from gaitprior.base.errors import InputError
from gaitprior.data import download
from gaitprior.data.download import fetch, fetch_all, is_available
from gaitprior.data.sources import SourceFile, load_sources

CONTENT = random.Random(0).randbytes(200_000)
WRONG = CONTENT[::-1]


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        server = self.server
        server.awake.wait()
        server.asked += 1
        status = server.statuses.pop(0) if server.statuses else 200
        self.send_response(status)
        if status != 200 and server.retry_after:
            self.send_header("Retry-After", server.retry_after)
        body = server.content if status == 200 else b"Sorry"
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        cuts = self.server.cuts
        self.wfile.write(self.do_HEAD()[: cuts.pop(0) if cuts else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """Serves `content`. `statuses` and `cuts` spoil the next replies; `asked` counts them."""
    monkeypatch.delenv("GAITPRIOR_DATA_MIRROR", raising=False)
    monkeypatch.delenv("GAITPRIOR_OFFLINE", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content, server.retry_after, server.awake = CONTENT, None, threading.Event()
        server.statuses, server.cuts, server.waits_s, server.asked = [], [], [], 0
        monkeypatch.setattr(download, "time", SimpleNamespace(sleep=server.waits_s.append))
        server.handle_error = lambda *_: None  # clients hang up on purpose
        server.awake.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.awake.set()
        server.shutdown()


@pytest.fixture
def file(server):
    return SourceFile(
        dataset="lab",
        path="lab/walk.mot",
        bytes=len(CONTENT),
        sha256=hashlib.sha256(CONTENT).hexdigest(),
        url=f"http://127.0.0.1:{server.server_port}/walk.mot",
    )


@pytest.fixture
def raw(tmp_path):
    (tmp_path / "raw/lab").mkdir(parents=True)
    return tmp_path / "raw"


@pytest.fixture
def own_mirror(tmp_path, server, monkeypatch):
    (tmp_path / "mirror/lab").mkdir(parents=True)
    monkeypatch.setenv("GAITPRIOR_DATA_MIRROR", str(tmp_path / "mirror"))
    return tmp_path / "mirror/lab"


def stored(raw):
    return {path.name: path.read_bytes() for path in raw.rglob("*") if path.is_file()}


def test_a_file_is_downloaded_once_and_others_may_read_it(server, file, raw, tmp_path):
    assert fetch(file, raw) == fetch(file, raw) == raw / file.path
    assert (server.asked, stored(raw)) == (1, {"walk.mot": CONTENT})
    (tmp_path / "ordinary").touch()
    assert (raw / file.path).stat().st_mode == (tmp_path / "ordinary").stat().st_mode


def test_a_damaged_file_on_disk_is_replaced(file, raw):
    (raw / file.path).write_bytes(WRONG)
    assert fetch(file, raw).read_bytes() == CONTENT


def test_a_transfer_that_breaks_off_is_tried_again_a_few_times(server, file, raw):
    server.cuts = [1000] * 7
    with pytest.raises(InputError, match="breaks off"):
        fetch(file, raw)
    assert stored(raw) == {}
    assert fetch(file, raw).read_bytes() == CONTENT


@pytest.mark.parametrize("served", [WRONG, CONTENT * 2, b"Log in"], ids=["same", "long", "short"])
def test_a_wrong_checksum_leaves_nothing(server, file, raw, served):
    server.content = served
    with pytest.raises(InputError, match="does not match its checksum"):
        fetch(file, raw)
    assert stored(raw) == {}


def test_a_404_is_not_tried_again(server, file, raw):
    server.statuses = [404]
    with pytest.raises(InputError, match=f"{file.url} answers HTTP 404"):
        fetch(file, raw)
    assert (server.asked, stored(raw)) == (1, {})


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503, 504, 522])
def test_a_busy_host_has_the_data_and_fetching_fails_if_they_never_come(server, file, raw, status):
    server.statuses = [status] * 8
    assert is_available([file], raw)
    with pytest.raises(InputError, match=f"HTTP {status}"):
        fetch(file, raw)
    assert server.waits_s == [1, 2, 4, 8]
    assert fetch(file, raw).read_bytes() == CONTENT


@pytest.mark.parametrize("status", [403, 429, 503])
@pytest.mark.parametrize(("header", "wait_s"), [("60", 60), ("a date", 100), ("soon", 1)])
def test_retry_after_is_honoured(server, file, raw, caplog, status, header, wait_s):
    date = formatdate(time.time() + wait_s, usegmt=True)
    server.statuses, server.retry_after = [status] * 2, date if header == "a date" else header
    assert is_available([file], raw)
    assert fetch(file, raw).read_bytes() == CONTENT
    assert server.waits_s == [pytest.approx(wait_s, rel=0.2)]
    assert "trying again" in caplog.text


def test_a_long_retry_after_fails_at_once_and_says_when_to_come_back(server, file, raw):
    server.statuses, server.retry_after = [429], "3600"
    with pytest.raises(InputError, match=r"HTTP 429.*try again in 60 minutes"):
        fetch(file, raw)
    assert server.waits_s == []


def test_fetches_at_the_same_time_each_find_the_whole_file(file, raw):
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(lambda _: fetch(file, raw).read_bytes(), range(3))) == {CONTENT}
    assert stored(raw) == {"walk.mot": CONTENT}


def test_a_folder_that_cannot_be_written(file, tmp_path):
    (tmp_path / "lab").touch()
    with pytest.raises(InputError, match="cannot be stored"):
        fetch(file, tmp_path)


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".xz", lzma.compress)])
def test_the_mirror_comes_before_the_network(server, file, raw, own_mirror, suffix, pack):
    (own_mirror / f"walk.mot{suffix}").write_bytes(pack(CONTENT))
    assert is_available([file], raw)
    fetch(file, raw)
    assert (server.asked, stored(raw)) == (0, {"walk.mot": CONTENT})


@pytest.mark.parametrize(
    ("suffix", "content"),
    [("", WRONG), (".xz", b"not xz"), (".xz", lzma.compress(b"0123456789" * 99)[:40])],
    ids=["changed", "not xz", "cut xz"],
)
def test_a_damaged_mirror_file(file, raw, own_mirror, monkeypatch, caplog, suffix, content):
    (own_mirror / f"walk.mot{suffix}").write_bytes(content)
    monkeypatch.setenv("GAITPRIOR_OFFLINE", "1")
    with pytest.raises(InputError, match=f"walk.mot{suffix} is damaged"):
        fetch(file, raw)
    assert stored(raw) == {}
    monkeypatch.setenv("GAITPRIOR_OFFLINE", "0")
    assert fetch(file, raw).read_bytes() == CONTENT
    assert "is damaged" in caplog.text


def test_offline_uses_only_the_disk(server, file, raw, monkeypatch):
    monkeypatch.setenv("GAITPRIOR_OFFLINE", "1")
    assert not is_available([file], raw)
    with pytest.raises(InputError, match="GAITPRIOR_OFFLINE forbids"):
        fetch(file, raw)
    (raw / file.path).write_bytes(CONTENT)
    assert is_available([file], raw)
    assert fetch(file, raw) == raw / file.path
    assert server.asked == 0


def test_fetch_all_shows_progress(file, raw, capsys, monkeypatch):
    monkeypatch.setattr("gaitprior.base.progress._QUIET_S", 0)
    files = [file, file.model_copy(update={"path": "lab/day2/run.mot"})]
    assert fetch_all(iter(files), raw) == [raw / each.path for each in files]
    assert stored(raw) == {"walk.mot": CONTENT, "run.mot": CONTENT}
    assert "100%" in capsys.readouterr().err


def test_availability_asks_a_host_once(server, file, raw):
    assert is_available([file, file.model_copy(update={"path": "lab/run.mot"})], raw)
    assert (server.asked, stored(raw)) == (1, {})


def test_a_refusal_a_login_page_and_no_connection_are_out_of_reach(server, file, raw):
    server.statuses = [403]
    assert not is_available([file], raw)
    server.content = b"Log in"
    assert not is_available([file], raw)
    server.shutdown()
    server.server_close()
    assert not is_available([file], raw)


def test_a_slow_host_has_the_data(server, file, raw, monkeypatch):
    server.awake.clear()
    monkeypatch.setattr(download, "PROBE_TIMEOUT_S", 0.2)
    assert is_available([file], raw)


def test_the_public_mirror_holds_the_listed_files(mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("GAITPRIOR_OFFLINE", "1")
    sources = load_sources(Path(__file__).parents[2] / "config")
    assert is_available(sources.files, tmp_path)
    smallest = [min(each.files, key=lambda file: file.bytes) for each in sources.datasets.values()]
    sizes = [path.stat().st_size for path in fetch_all(smallest, tmp_path)]
    assert sizes == [file.bytes for file in smallest]
