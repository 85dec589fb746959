import errno
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.llm.local.cache import model_file
from tests.local.conftest import TINY

REPO = TINY.repo


def contents(cache):
    return [file for file in cache.iterdir() if file.suffix != ".lock"]


def test_a_model_is_downloaded_quietly_and_only_its_conversion_kept(
    hub, cache, model, capfd, caplog
):
    file = model_file(TINY)

    assert file.read_bytes() == model.read_bytes()
    assert contents(cache) == [file]
    out, err = capfd.readouterr()
    assert out == ""
    assert f"Downloading {REPO}" in err
    assert "HF_TOKEN" not in err + caplog.text


def test_a_converted_model_needs_no_network(hub):
    file = model_file(TINY)
    hub.requests.clear()

    assert model_file(TINY) == file
    assert hub.requests == []


def test_two_starts_at_once_share_one_download(hub):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(model_file, [TINY, TINY])

    assert first == second
    assert hub.requests.count(("GET", "model.safetensors")) == 1


def test_what_a_killed_attempt_left_is_cleared_away(hub, cache):
    leftovers = cache / "acme--tiny-1.7B-Q8_0.partial"
    leftovers.mkdir(parents=True)
    (leftovers / "model.safetensors").write_text("cut short")

    file = model_file(TINY)

    assert contents(cache) == [file]


def test_a_failed_download_says_why_and_what_to_do(hub, cache):
    hub.status = 403

    with pytest.raises(OSError, match=rf"\ACould not download {REPO} .*403.*HF_ENDPOINT.*\Z"):
        model_file(TINY)
    assert contents(cache) == []


@pytest.mark.parametrize("step", ["hf_hub_download", "convert"])
def test_a_full_disk_says_so_and_leaves_nothing_behind(hub, cache, monkeypatch, step):
    def fill_disk(*args, **kwargs):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(f"bot.llm.local.cache.{step}", fill_disk)

    with pytest.raises(OSError, match=r"\ACould not save .*No space left.*has room.*\Z"):
        model_file(TINY)
    assert contents(cache) == []
