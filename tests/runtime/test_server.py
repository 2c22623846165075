"""One server's behavior under cancellation, load and shutdown."""

import signal
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from prometheus_client.parser import text_string_to_metric_families

import oncoweave
from oncoweave.core.errors import InputError
from oncoweave.runtime.connection import Connection, Identity
from oncoweave.runtime.folder import Folder
from oncoweave.runtime.messages import methods_of
from oncoweave.runtime.store import Store
from tests.support import cli, published, server_process, wait_until

SCORE = methods_of("scoring")["Score"]
SIDE_PORTS = ("--health-listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0")
ENDLESS = 10_000_000


def metric(server, name, **labels):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{server.metrics_address}") as page:
        samples = (each for family in text_string_to_metric_families(page.read().decode()) for each in family.samples)
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


def is_serving(server):
    with grpc.insecure_channel(server.health_address) as channel:
        answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=10)
    return answer.status == answer.SERVING


def uploaded(connection, folder):
    store = Store(Folder(folder.parent / "store"))
    connection.upload(artifact := store.borrow(folder), store)
    return artifact


@pytest.fixture(scope="module")
def narrow():
    with server_process("scoring", "--threads", 1, "--jobs", 1, "--queue", 2, *SIDE_PORTS) as server:
        yield server


@pytest.fixture
def connection(narrow):
    with closing(Connection(narrow.address, Identity())) as connection:
        yield connection


@pytest.mark.parametrize("how", ["cancel", "deadline"])
def test_a_call_that_ends_frees_the_cpu(narrow, connection, cohort_folder, how):
    request = SCORE.request(cohort=uploaded(connection, cohort_folder), permutations=ENDLESS)
    call = connection.send(SCORE, request, timeout=1 if how == "deadline" else None)
    assert next(call).progress.total == ENDLESS
    done = metric(narrow, "oncoweave_work_total", unit="permutations")
    if how == "cancel":
        call.cancel()
    wait_until(lambda: metric(narrow, "oncoweave_running_steps") == 0)
    assert metric(narrow, "oncoweave_work_total", unit="permutations") - done < ENDLESS / 2
    assert call.code() == (grpc.StatusCode.CANCELLED if how == "cancel" else grpc.StatusCode.DEADLINE_EXCEEDED)


def test_a_full_queue_refuses_and_health_answers(narrow, connection, cohort_folder):
    request = SCORE.request(cohort=uploaded(connection, cohort_folder), permutations=ENDLESS)
    calls = [connection.send(SCORE, request) for _ in range(3)]
    wait_until(lambda: metric(narrow, "oncoweave_queue_depth") == 2 * metric(narrow, "oncoweave_running_steps") == 2)
    assert connection.send(SCORE, request).code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert is_serving(narrow)
    for call in calls:
        call.cancel()
    wait_until(lambda: metric(narrow, "oncoweave_queue_depth") + metric(narrow, "oncoweave_running_steps") == 0)
    assert metric(narrow, "oncoweave_requests_total", rpc="Score", code="RESOURCE_EXHAUSTED") >= 1


def test_a_request_that_is_too_large_does_not_wait_for_the_queue(narrow, cohort_folder):
    with pytest.raises(InputError, match="larger than max"):
        oncoweave.Client(narrow.address).score(cohort_folder, stratify=["x" * (4 << 20)])


@pytest.mark.parametrize("seconds", [3, pytest.param(60, marks=pytest.mark.validation)])
def test_fifty_clients_get_the_right_answer_or_a_refusal(narrow, connection, cohort_folder, seconds):
    cohort, over = uploaded(connection, cohort_folder), threading.Event()

    def client(number):
        answers = {}
        with closing(Connection(narrow.address, Identity())) as own:
            while not over.is_set():
                seed = number + 50 * len(answers)
                try:
                    answers[seed] = list(own.send(SCORE, SCORE.request(cohort=cohort, permutations=100, seed=seed)))[-1]
                except grpc.RpcError as error:
                    if error.code() != grpc.StatusCode.RESOURCE_EXHAUSTED:
                        raise
                    over.wait(0.2)
        return answers

    def megabytes():
        return metric(narrow, "process_resident_memory_bytes") / 1e6

    before = megabytes()
    with ThreadPoolExecutor(50) as pool:
        clients, end = [pool.submit(client, number) for number in range(50)], time.monotonic() + seconds
        try:
            while time.monotonic() < end:
                assert is_serving(narrow)
                assert megabytes() < before + 150
                time.sleep(0.25)
        finally:
            over.set()
    answers = {seed: answer for each in clients for seed, answer in each.result().items()}
    print(f"{len(answers)} answers; memory from {before:.0f} to {megabytes():.0f} MB")
    assert answers
    for seed, answer in answers.items():
        out = cohort_folder.parent / str(seed)
        expected = oncoweave.score(cohort_folder, permutations=100, seed=seed, out=out).summaries["score"].files
        assert connection.describe(answer.result.artifact).files["pairs.tsv"] == expected["pairs.tsv"]


def test_sigterm_lets_a_call_finish(cohort_folder):
    with (
        server_process("scoring", "--threads", 1, *SIDE_PORTS) as server,
        closing(Connection(server.address, Identity())) as connection,
    ):
        call = connection.send(SCORE, SCORE.request(cohort=uploaded(connection, cohort_folder), permutations=200_000))
        next(call)
        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: not is_serving(server))
        assert list(call)[-1].result.findings
        assert server.process.wait(60) == 0


def test_a_taken_port_is_an_error(narrow):
    assert "Cannot listen" in cli("serve", "report", "--listen", narrow.address, status=1).err


def test_a_step_that_no_server_offers(narrow, cohort_folder, tmp_path):
    assert (
        "No server offers classes"
        in cli("classes", cohort_folder, "--server", narrow.address, "--out", tmp_path / "a", status=2).err
    )
    (run_file := tmp_path / "run.yaml").write_text("input: cohort\nonly: [score, report]\nscore: {permutations: 200}")
    cli("run", run_file, "--server", narrow.address, "--out", tmp_path / "remote")
    cli("run", run_file, "--out", tmp_path / "local")
    assert published(tmp_path / "remote") == published(tmp_path / "local")


def test_the_step_command(narrow, connection, cohort_folder, tmp_path):
    line = ["step", "score", "--server", narrow.address, "--input", f"cohort={uploaded(connection, cohort_folder)}"]
    line += ["--parameters", '{"permutations": 300, "seed": 77}']
    cli(*line, "--shard", "1/3")
    cli(*line, "--result-file", tmp_path / "name")
    expected = oncoweave.score(cohort_folder, permutations=300, seed=77).summaries["score"].files["pairs.tsv"]
    assert connection.describe(Path(tmp_path / "name").read_text()).files["pairs.tsv"] == expected
