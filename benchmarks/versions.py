"""The two versions that are timed side by side, each run in processes of its own."""

import io
import os
import subprocess
import sys
import tarfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

ROOT = Path(__file__).parents[1]
RELEASE, TODAY = "59776c5", "today"


@dataclass(frozen=True)
class Version:
    name: str
    source: Path
    folder: Path  # its cache and its outputs

    @classmethod
    def both(cls, scratch: Path) -> tuple[Self, Self]:
        """The release, from git, and today's code. Neither has anything cached."""
        command = "git", "archive", RELEASE, "src"
        archive = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(scratch / RELEASE, filter="data")
        (scratch / TODAY).mkdir()
        release = cls(RELEASE, scratch / RELEASE / "src", scratch / RELEASE)
        return release, cls(TODAY, ROOT / "src", scratch / TODAY)

    def run(self, *arguments: str | Path, **variables: str) -> str:
        """What Python prints with these arguments."""
        own = {"PYTHONPATH": str(self.source), "GAITPRIOR_CACHE": str(self.folder / "cache")}
        command, environment = [sys.executable, *arguments], os.environ | own | variables
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(f"{self.name} failed on {arguments}:\n{done.stderr}")
        return done.stdout

    def seconds(self, *arguments: str | Path, **variables: str) -> float:
        """How long `run` takes, by the wall clock."""
        started = time.perf_counter()
        self.run(*arguments, **variables)
        return time.perf_counter() - started
