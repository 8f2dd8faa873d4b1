import getpass
import os
import signal
import socket
import subprocess

import pytest
from conftest import free_port, wait_until

SWEEP = ("fit", "demo_pairs", "--estimator", "gated:Gated", "--features", "sent_dist,cand_ord", "--seed", "1,2,3,4")
CLUSTER = ("--cluster", "slurm:2")


def output(*words):
    return subprocess.run(words, capture_output=True, text=True, check=False).stdout.split()


def jobs(field="%i"):
    return output("squeue", "--noheader", "--array", f"--format={field}")


@pytest.fixture(scope="module", autouse=True)
def slurm(tmp_path_factory):
    """A controller and two nodes of one processor each, on the loopback address."""
    folder, user, host = tmp_path_factory.mktemp("slurm"), getpass.getuser(), socket.gethostname().split(".")[0]
    (folder / "key").write_bytes(os.urandom(64))
    (folder / "key").chmod(0o600)
    nodes = "".join(f"NodeName={name} NodeHostname={host} NodeAddr=127.0.0.1 Port={free_port()} CPUs=1\n" for name in "ab")
    (folder / "slurm.conf").write_text(f"""ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={free_port()}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/controller.log
SlurmdLogFile={folder}/%n.log
ProctrackType=proctrack/linuxproc
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
{nodes}PartitionName=all Nodes=a,b Default=YES
""")
    servers = []

    def serve(*words):
        servers.append(subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))

    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        environment.setenv("PATH", "/usr/sbin", prepend=os.pathsep)
        try:
            serve("munged", "--foreground", "--force", f"--socket={folder}/munge", f"--key-file={folder}/key",
                  f"--pid-file={folder}/munge.pid", f"--seed-file={folder}/seed")
            wait_until("munge listens", (folder / "munge").exists)
            serve("slurmctld", "-D")
            for name in "ab":
                serve("slurmd", "-D", "-N", name)
            wait_until("both nodes are idle", lambda: output("sinfo", "--noheader", "--Node", "--format=%T") == ["idle"] * 2, 60)
            yield
        finally:
            for server in reversed(servers):
                server.terminate()
                server.wait()


def started(store, gate, *flags):
    """The sweep, once a shard on each node waits at the gate."""
    gate.touch()
    process = store.start(*SWEEP, *CLUSTER, *flags)
    wait_until("both shards work", lambda: process.poll() is not None or len(list(gate.parent.glob("waiting-*"))) == 2)
    assert process.poll() is None, process.communicate()
    assert sorted(jobs("%N")) == ["a", "b"]
    return process


def test_a_study_has_the_digest_of_the_unbroken_one_and_leaves_no_file(store, unbroken):
    study = ("study", "dusek", "demo_pairs", "--k", "1", "--cp", "0.01", "--on", "dev")
    store.ok(*study, "--cluster", "slurm:3", "--sbatch", "--time=5 --comment 'two words'")
    assert store.parent() == unbroken(*study)
    assert not list(store.path.parent.glob("*.shards-*"))
    store.ok("doctor")


def test_a_killed_shard_and_a_timed_out_one_are_repeated(store, unbroken, gate):
    process = started(store, gate)
    killed, timed_out = jobs()
    output("scancel", "--full", "--signal=KILL", killed)
    # At its time limit a job gets this signal.
    output("scancel", "--full", "--signal=TERM", timed_out)
    wait_until("both have ended", lambda: not {killed, timed_out} & set(jobs()))
    gate.unlink()
    _, notes = process.communicate(timeout=300)
    assert "2 shard(s) ended unfinished" in notes
    assert store.parent() == unbroken(*SWEEP)


def test_ctrl_c_cancels_the_jobs_and_options_are_not_run_from_a_file(store, unbroken, gate):
    process = started(store, gate, "--sbatch=--time=5")
    process.send_signal(signal.SIGINT)
    assert "`resume 1`" in process.communicate(timeout=60)[1]
    wait_until("the jobs are cancelled", lambda: not jobs())
    gate.unlink()
    advice = store.start("resume", "1", "--trust").communicate(timeout=60)[1]
    assert "resume 1 --cluster slurm:2 --sbatch --time=5" in advice
    store.ok("resume", "1", "--trust", *CLUSTER, "--sbatch", "--time=5")
    assert store.parent() == unbroken(*SWEEP)


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL])
def test_after_a_lost_login_the_jobs_go_on_and_resume_collects_them(store, unbroken, gate, ending):
    process = started(store, gate)
    first = jobs()
    process.send_signal(ending)
    process.communicate(timeout=60)
    assert jobs() == first
    resumed = store.start("resume", "1", "--trust")
    gate.unlink()
    assert "submitted again" not in resumed.communicate(timeout=300)[1]
    assert store.parent() == unbroken(*SWEEP)


def test_a_refusal_by_sbatch_is_passed_on(store):
    process = store.start("fit", "demo_pairs", "--cp", "0.1,0.01", *CLUSTER, "--sbatch", "--partition=absent")
    assert "invalid partition" in process.communicate(timeout=60)[1].lower()
    assert not list(store.path.parent.glob("*.shards-*"))
