"""Measures a process. A small one starts it, since a child's peak memory counts its parent's."""
import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    wall_seconds: float
    processor_seconds: float
    megabytes: float


def cost(*words: object) -> Cost:
    command = [str(word) for word in words]
    done = subprocess.run([sys.executable, "-S", __file__, *command], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed: {done.stderr}")
    return Cost(*map(float, done.stdout.split()))


if __name__ == "__main__":
    start = time.perf_counter()
    child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    peak = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(time.perf_counter() - start, used.ru_utime + used.ru_stime, peak)
    sys.exit(status != 0)
