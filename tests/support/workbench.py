"""Synthetic tables, and the browser's side of the workbench's controls."""

import numpy as np
import pandas as pd

from helpers import explorers


def make_frame(class_sizes, seed=0, gap=1.5):
    """Return correlated features x, y and z with non-zero means, and the label `kind`."""
    codes = np.repeat(range(len(class_sizes)), list(class_sizes.values()))
    noise = np.random.default_rng(seed).normal(size=(len(codes), 3))
    points = noise @ [[1, 0.5, 0], [0, 2, 0.3], [0, 0, 1]] + gap * codes[:, None] + [5, -3, 20]
    return pd.DataFrame(points, columns=[*"xyz"]).assign(kind=np.array(list(class_sizes))[codes])


class UploadClient:
    """Speaks the protocol of upload.js to an UploadButton."""

    def __init__(self, button):
        self.state = button.state
        self.requests = []
        self.state.send = self.requests.append

    def send(self, buffers=(), **message):
        self.state._handle_custom_msg(message, list(buffers))

    def start(self, files, upload_id="first"):
        self.contents = list(files.values())
        listed = [{"name": name, "size": len(content)} for name, content in files.items()]
        self.send(event="start", id=upload_id, files=listed)

    def send_chunk(self):
        request = self.requests.pop(0)
        chunk = self.contents[request["index"]][request["start"] : request["stop"]]
        self.send([memoryview(chunk)], event="chunk", id=request["id"])

    def finish(self):
        while self.requests:
            self.send_chunk()


def upload(picker, files):
    """Upload `files`, a dict from names to data frames or text."""
    texts = {
        name: content if isinstance(content, str) else content.to_csv(index=False)
        for name, content in files.items()
    }
    client = UploadClient(picker.upload)
    client.start({name: text.encode() for name, text in texts.items()})
    client.finish()


def press_enter(text_box):
    text_box._handle_custom_msg({"event": "submit"}, [])


def is_visible(widget):
    return widget.layout.display != "none"


def assert_code_reproduces(workbench):
    copy = eval(workbench.code, {"explorers": explorers})
    assert copy.code == workbench.code.partition("  #")[0]
    assert copy.message == workbench.message
    assert repr(copy.comparison) == repr(workbench.comparison)
