from concurrent.futures import Future, ThreadPoolExecutor

import coreflab
import pytest


class Losing(ThreadPoolExecutor):
    """Loses the tasks that `is_lost` names by their number."""

    def __init__(self, is_lost):
        super().__init__(2)
        self.is_lost, self.tasks = is_lost, 0

    def submit(self, *arguments):
        self.tasks += 1
        if not self.is_lost(self.tasks):
            return super().submit(*arguments)
        (lost := Future()).set_exception(OSError("the node went away"))
        return lost


def demo(path, **options):
    lab = coreflab.open(path, quiet=True, **options)
    lab.demo(data_only=True)
    return lab


def digest(lab, run):
    return lab.sql(f"SELECT digest FROM runs WHERE id = {run.id}").digest[0]


@pytest.mark.parametrize("flags", [{"cp": [0.1, 0.01, 0.001]}, {"outer": 3}, {"train_fraction": [0.3, 0.6, 1]}])
def test_only_the_lost_shard_is_repeated_and_the_digest_is_the_unbroken_one(tmp_path, flags):
    executor = Losing(lambda task: task == 2)
    labs = demo(tmp_path / "here.db"), demo(tmp_path / "away.db", executor=executor, jobs=3)
    here, away = (digest(lab, lab.fit("demo_pairs", learner="tree", **flags)) for lab in labs)
    assert (here, executor.tasks) == (away, 4)
    assert set(labs[1].reproduce(all=True).result) == {"identical"}


def test_an_executor_that_loses_everything_gives_its_reason_and_the_run_can_be_resumed(tmp_path):
    lab = demo(tmp_path / "lab.db", executor=Losing(lambda task: True), jobs=2)
    with pytest.raises(coreflab.Error, match="(?s)3 rounds.*the node went away"):
        lab.fit("demo_pairs", cp=[0.1, 0.01])
    at_home = coreflab.open(lab.path, quiet=True)
    assert digest(at_home, at_home.resume("last"))


def test_a_run_without_children_and_what_an_earlier_benchmark_ran_stay_here(tmp_path):
    executor = Losing(lambda task: False)
    lab = demo(tmp_path / "lab.db", executor=executor, jobs=2)
    lab.fit("demo_pairs", learner="tree")
    assert executor.tasks == 0
    for _ in range(2):
        lab.benchmark("demo_pairs", outer=2, method={"tree": "fit --learner tree"})
        assert executor.tasks == 2
