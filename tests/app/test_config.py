import pickle

from hydra._internal.config_loader_impl import ConfigLoaderImpl

from bapfate.app.config import Launch


def test_each_job_of_a_sweep_is_composed_once_and_gets_its_own_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    compose, composed, sizes = ConfigLoaderImpl.load_sweep_config, [], []

    def counted(loader, master, overrides):
        composed.append(overrides[0])
        sizes.append(len(pickle.dumps(loader)))
        return compose(loader, master, overrides)

    monkeypatch.setattr(ConfigLoaderImpl, "load_sweep_config", counted)
    jobs = Launch(["seed=3,4,5"], None, "config", sweep=True).sweep(
        lambda job: (job.number, job.config["seed"])
    )
    assert jobs == [(1, 3), (2, 4), (3, 5)]
    assert composed == ["seed=3", "seed=4", "seed=5"]
    assert len(set(sizes)) == 1
