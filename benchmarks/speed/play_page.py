"""How long a move waits on the play page while a class trains.

    python benchmarks/speed/play_page.py [--beside CHECKOUT] [--machine ppo]

It starts a server on 127.0.0.1. One browser plays MENACE, first alone, and then while the others
press "Train 1,000" again and again. `--beside` does the same with another checkout's code.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import numpy as np

HERE = Path(__file__).resolve().parents[2]
GAMES_A_REQUEST = 100
THINKING_SECONDS = 0.2
PATIENCE_SECONDS = 300


class Browser:
    def __init__(self, address: str, machine: str) -> None:
        self._address = address
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self.state = json.loads(self.send("enter", game="tictactoe", machine=machine, seat="first"))

    def send(self, route: str, **body: Any) -> bytes:
        headers = {"Content-Type": "application/json"}
        request = Request(f"{self._address}api/{route}", json.dumps(body).encode(), headers)
        with self._opener.open(request, timeout=PATIENCE_SECONDS) as answer:
            return bytes(answer.read())

    def train(self, stop: threading.Event) -> int:
        """Train at least once, and until it is told to stop. Returns the games."""
        games = 0
        while not (games and stop.is_set()):
            self.send("train", games=GAMES_A_REQUEST, opponent="careful")
            games += GAMES_A_REQUEST
        return games

    def play(self, seconds: float) -> list[float]:
        """Play for a while. Returns how long each move waited."""
        waits: list[float] = []
        end = time.perf_counter() + seconds
        while time.perf_counter() < end or not waits:
            if self.state["table"]["over"]:
                self.state = json.loads(self.send("new"))
            time.sleep(THINKING_SECONDS)
            began = time.perf_counter()
            answer = self.send("move", action=self.state["table"]["legal"][0])
            waits.append(time.perf_counter() - began)
            self.state = json.loads(answer)
        return waits


@contextmanager
def server(checkout: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        code = os.pathsep.join(str(checkout / part) for part in ("", "agents", "benchmarks"))
        command = [
            sys.executable,
            "-m",
            "menace_app",
            "play",
            "--web",
            "--port",
            "0",
            "--seed",
            "0",
        ]
        command += ["--data", folder] * (checkout / "menace_app/web/store.py").exists()
        with subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | {"PYTHONPATH": code},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as process:
            try:
                assert process.stdout
                yield re.findall(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
            finally:
                process.terminate()


def measure(checkout: Path, browsers: int, machine: str, seconds: float) -> float:
    """Print the waits, and return their median while the class trains."""
    stop = threading.Event()
    with server(checkout) as address, ThreadPoolExecutor(browsers) as pool:
        player, pupils = (
            Browser(address, "menace"),
            [Browser(address, machine) for _ in range(browsers)],
        )
        pupils[0].send("train", games=GAMES_A_REQUEST, opponent="careful")  # To compile it.
        alone, began = player.play(2), time.perf_counter()
        training = [pool.submit(pupil.train, stop) for pupil in pupils]
        try:
            waits = player.play(seconds)
        finally:
            stop.set()
        rate = sum(each.result() for each in training) / (time.perf_counter() - began)
    print(
        f"{checkout}: a move takes {np.median(alone):.3f} s alone. While {browsers} browsers "
        f"train {machine}, the median of {len(waits)} is {np.median(waits):.3f} s and the slowest "
        f"{max(waits):.3f} s; they train {rate:,.0f} games a second."
    )
    return float(np.median(waits))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, help="another checkout, to compare with")
    parser.add_argument("--browsers", type=int, default=30)
    parser.add_argument("--machine", default="menace", help="what the class trains")
    parser.add_argument("--seconds", type=float, default=10)
    flags = parser.parse_args()
    load = flags.browsers, flags.machine, flags.seconds
    ours = measure(HERE, *load)
    if flags.beside:
        ratio = measure(flags.beside.resolve(), *load) / ours
        print(f"A move is answered {ratio:,.1f} times as soon.")


if __name__ == "__main__":
    main()
