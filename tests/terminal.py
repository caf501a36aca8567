"""The real program in a real pseudo-terminal, with its screen emulated."""

import os
import select
import signal
import struct
import subprocess
import sys
import time

import pyte

from tests.support import ROOT


class Terminal:
    def __init__(self, *arguments, folder, before="", env=None, size=(80, 24)):
        """`before` is Python to run in the process first."""
        import fcntl
        import termios

        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        # With a controlling terminal, Ctrl+C and Ctrl+Z would be real signals. So is a closed
        # window's, even if the tests were started with `nohup`.
        code = (
            "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
            "import fcntl, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0)\n"
            f"{before}\nfrom ucat.cli.main import main; main()"
        )
        usual = {
            k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES", "UCAT_TRACEBACK")
        }
        self.process = subprocess.Popen(
            [sys.executable, "-c", code, *map(str, arguments)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            cwd=folder,
            env=usual | {"TERM": "xterm-256color", "PYTHONPATH": str(ROOT)} | (env or {}),
            start_new_session=True,
        )
        os.close(slave)
        self.screen, self.raw = pyte.Screen(*size), b""
        self._stream = pyte.ByteStream(self.screen)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()
        if self.master is not None:
            os.close(self.master)

    @property
    def text(self):
        return " ".join(" ".join(self.screen.display).replace("│", " ").split())

    def type(self, keys):
        os.write(self.master, keys.encode())

    def read(self, seconds):
        """False once the program has let go of the terminal."""
        if not select.select([self.master], [], [], seconds)[0]:
            return True
        try:
            data = os.read(self.master, 65536)
        except OSError:
            return False
        self.raw += data
        self._stream.feed(data)
        return bool(data)

    def until(self, text):
        deadline = time.monotonic() + 60
        while text not in self.text:
            assert self.read(0.1) and time.monotonic() < deadline, f"no {text!r} in: {self.text}"
        return self.text

    def exit_code(self):
        deadline = time.monotonic() + 60
        while self.read(0.1):
            assert time.monotonic() < deadline, self.text
        return self.process.wait()

    def close_window(self):
        os.close(self.master)
        self.master = None
        self.process.wait(60)
