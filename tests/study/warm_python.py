"""A stand-in for `python -m MODULE` that forks from a process with the libraries imported.

Importing them is half the time of a small workflow. Each command is still a process of its own,
with its caller's folder, variables and streams, and it imports gaitprior afresh.
"""

import gc
import json
import os
import runpy
import socket
import socketserver
import subprocess
import sys
import traceback
from contextlib import contextmanager
from importlib import import_module

LIBRARIES = """
    snakemake.cli pandas pydantic.main typer pooch matplotlib.figure matplotlib.backends.backend_agg
    matplotlib.backends.backend_pdf scipy.interpolate scipy.ndimage scipy.spatial scipy.stats
"""
CLIENT = """#!{python} -SI
import json, os, socket, sys
server = socket.socket(socket.AF_UNIX)
server.connect({address!r})
socket.send_fds(server, [b"."], [0, 1, 2])
server.sendall(json.dumps([sys.argv, os.getcwd(), dict(os.environ)]).encode() + b"\\n")
sys.exit(int(server.recv(8) or 1))
"""


@contextmanager
def warm_python(folder):
    """The executable. Only Linux can safely fork after these imports."""
    if sys.platform != "linux":
        yield sys.executable
        return
    python, address = folder / "python", str(folder / "socket")
    python.write_text(CLIENT.format(python=sys.executable, address=address))
    python.chmod(0o700)
    with subprocess.Popen([sys.executable, "-P", __file__, address], stdout=subprocess.PIPE) as own:
        try:
            assert own.stdout.readline() == b"ready\n"
            yield str(python)
        finally:
            own.terminate()


class Command(socketserver.StreamRequestHandler):
    def handle(self):
        for number, stream in enumerate(socket.recv_fds(self.request, 1, 3)[1]):
            os.dup2(stream, number)
        (sys.executable, _, *sys.argv), folder, variables = json.loads(self.rfile.readline())
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(variables)
        sys.path[:0] = variables["PYTHONPATH"].split(os.pathsep)
        sys.dont_write_bytecode, status = False, 0
        try:
            runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        except SystemExit as stop:
            status = int(stop.code or 0)
        except Exception:
            status = 1
            traceback.print_exc()
        sys.stdout.flush()
        self.wfile.write(b"%d" % status)


if __name__ == "__main__":
    for name in LIBRARIES.split():
        import_module(name)
    gc.disable()  # no command lives long enough to need it
    server = socketserver.ForkingTCPServer
    server.address_family = socket.AF_UNIX
    with server(sys.argv[1], Command) as listening:
        print("ready", flush=True)
        listening.serve_forever()
