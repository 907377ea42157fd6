"""Requests a second from `aspect-sentiment serve` on loopback, with and without batching. Run it on an idle machine.

    python benchmarks/serving.py [--clients 32] [--requests 1000] [FLAG OF serve]...

Each request is one Rest14 test sentence. The clients share the machine's cores with the server. Every answer is checked
against the one that its sentence got alone.
"""

import argparse
import asyncio
import json
import socket
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from typing import Any

from aspect_sentiment import load_aspect_dataset

HOST = "127.0.0.1"


@contextmanager
def server(flags: list[str]) -> Iterator[int]:
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(["aspect-sentiment", "serve", "--port", str(port), *flags], stderr=subprocess.DEVNULL) as run:
        try:
            while run.poll() is None:
                with suppress(ConnectionRefusedError), socket.create_connection((HOST, port)):
                    break
                time.sleep(0.2)
            yield port
        finally:
            run.terminate()


async def ask_all(port: int, texts: list[str], clients: int) -> list[tuple[Any, float]]:
    """Each text's answer and seconds. The client is a bare one, so that it leaves the cores to the server."""
    waiting, answers = iter(enumerate(texts)), {}

    async def client() -> None:
        reader, writer = await asyncio.open_connection(HOST, port)
        for index, text in waiting:
            started, body = time.perf_counter(), json.dumps({"inputs": text}).encode()
            writer.write(f"POST / HTTP/1.1\r\nHost: {HOST}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            answer = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
            answers[index] = json.loads(answer), time.perf_counter() - started
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return [answers[index] for index in range(len(texts))]


def measure(name: str, port: int, texts: list[str], clients: int) -> list[Any]:
    asyncio.run(ask_all(port, texts[:64], clients))
    started = time.perf_counter()
    answers, seconds = zip(*asyncio.run(ask_all(port, texts, clients)), strict=True)
    rate = len(texts) / (time.perf_counter() - started)
    print(f"{name}: {rate:.0f} requests/s, median {1000 * statistics.median(seconds):.0f} ms", flush=True)
    return [[(each["aspect"], each["start"], each["label"]) for each in answer] for answer in answers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--requests", type=int, default=1000)
    args, flags = parser.parse_known_args()
    texts = list(islice(cycle(load_aspect_dataset("rest14")["test"]["text"]), args.requests))
    with server([*flags, "--max-batch", "1"]) as port:
        alone = measure(f"{args.clients} clients, served one by one", port, texts, args.clients)
    with server(flags) as port:
        measure("1 client", port, texts[:300], 1)
        together = measure(f"{args.clients} clients, batched", port, texts, args.clients)
    print(f"{sum(a != b for a, b in zip(alone, together, strict=True))} of {len(texts)} answers differ")


if __name__ == "__main__":
    main()
