"""The chunked upload's protocol. tests/browser/test_workbench_browser.py runs its JavaScript."""

from types import SimpleNamespace

import numpy as np
import pytest

from helpers.explorers._workbench.upload import CHUNK_BYTES, UploadButton
from tests.support.workbench import UploadClient

SERVER_MESSAGE_LIMIT = 10 * 2**20


@pytest.fixture
def events():
    return SimpleNamespace(progress=[], completed=[], errors=[])


@pytest.fixture
def client(events):
    callbacks = events.progress.append, events.completed.append, events.errors.append
    return UploadClient(UploadButton("Upload", *callbacks))


def get_files(events):
    [uploads] = events.completed
    return {upload.name: upload.content for upload in uploads}


def test_files_arrive_whole_in_chunks_below_the_server_limit(client, events):
    large = np.random.default_rng(0).bytes(SERVER_MESSAGE_LIMIT + 7)
    files = {"large.bin": large, "empty.csv": b"", "exact.bin": large[:CHUNK_BYTES]}
    client.start(files)
    while client.requests:
        [request] = client.requests
        assert request["stop"] - request["start"] < SERVER_MESSAGE_LIMIT
        client.send_chunk()
    assert get_files(events) == files
    assert events.progress == sorted(set(events.progress))
    assert not events.errors


def test_new_selection_cancels_unfinished_upload(client, events):
    client.start({"old.csv": b"old" * CHUNK_BYTES}, "old")
    client.send_chunk()
    client.requests.clear()
    client.start({"new.csv": b"new"}, "new")
    client.send([memoryview(b"late")], event="chunk", id="old")
    client.finish()
    assert get_files(events) == {"new.csv": b"new"}


def test_oversized_file_is_refused_before_any_transfer(client, events):
    client.send(event="start", id="first", files=[{"name": "huge.csv", "size": 201 * 10**6}])
    assert not client.requests
    assert events.errors == ["The upload was not used: it has 201.0 MB, and the limit is 200 MB."]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ({"event": "error", "message": "It changed."}, "It changed."),
        ({"event": "chunk"}, "no data"),
    ],
)
def test_failed_upload_is_reported_and_the_next_one_works(client, events, message, expected):
    client.start({"first.csv": b"1,2"})
    client.requests.clear()
    client.send(id="first", **message)
    assert expected in events.errors[0]
    assert not client.requests
    client.start({"second.csv": b"3,4"}, "second")
    client.finish()
    assert get_files(events) == {"second.csv": b"3,4"}
